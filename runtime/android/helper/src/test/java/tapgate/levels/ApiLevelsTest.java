package tapgate.levels;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import android.app.UiAutomation;
import android.os.Build;
import android.view.WindowMetrics;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.Test;
import tapgate.helper.Main;

public class ApiLevelsTest {
  @Test
  public void everyLevelHasWhatTheHelperUses() throws IOException, URISyntaxException {
    List<Path> classes;
    Path folder = Path.of(Main.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (Stream<Path> files = Files.walk(folder)) {
      classes = files.filter(file -> file.toString().endsWith(".class")).toList();
    }
    assertFalse(classes.isEmpty());
    List<String> faults = new ArrayList<>();
    for (int level : List.of(24, 29, 34, 37)) {
      try (Framework framework = new Framework(level)) {
        for (Path file : classes) {
          for (String fault : ApiCheck.faults(Files.readAllBytes(file), framework)) {
            faults.add(file.getFileName() + " at API " + level + ": " + fault);
          }
        }
      }
    }
    assertEquals(List.of(), faults);
  }

  @Test
  public void theCheckFindsEachKindOfFault() throws IOException {
    try (Framework framework = new Framework(24);
        InputStream compiled = getClass().getResourceAsStream("ApiLevelsTest$Faulty.class")) {
      assertEquals(
          Set.of(
              "no class android/view/WindowMetrics",
              "no public android/app/UiAutomation.clearCache",
              "no public android/os/Build$VERSION.MEDIA_PERFORMANCE_CLASS",
              "no version check before tapgate/levels/ApiLevelsTest$Api26.tooLow",
              "no version check before tapgate/levels/ApiLevelsTest$Api26.tooLate",
              "no reflected android/app/UiAutomation.syncInputTransactions",
              "reflection that cannot be checked: getField"),
          ApiCheck.faults(compiled.readAllBytes(), framework));
    }
  }

  /** Only ever read as bytes. */
  static final class Faulty {
    List<Object> use(UiAutomation automation, WindowMetrics metrics)
        throws ReflectiveOperationException {
      return List.of(
          automation.clearCache(),
          Build.VERSION.MEDIA_PERFORMANCE_CLASS,
          Build.VERSION.SDK_INT >= 25 && Api26.tooLow(),
          Build.VERSION.SDK_INT >= 26 && Api26.guarded(),
          Api26.tooLate(),
          Class.forName("android.app.UiAutomation").getDeclaredMethod("syncInputTransactions"),
          automation.getClass().getField("mLock"));
    }
  }

  interface Api26 {
    static boolean guarded() {
      return true;
    }

    static boolean tooLow() {
      return true;
    }

    static boolean tooLate() {
      return true;
    }
  }
}
