package tapgate.helper;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.ActivityThread;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageInfo;
import java.util.List;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;

/** What needs a context or a hidden service: it works, and where it cannot, it fails alone. */
@RunWith(RobolectricTestRunner.class)
public class OptionalPartsTest {
  @Test
  public void theContextClaimsTheShellsPackage() throws ReflectiveOperationException {
    install("com.android.shell", "Shell");
    ShellContext context = new ShellContext(ActivityThread.currentActivityThread());
    assertEquals("com.android.shell", context.get().getOpPackageName());
  }

  @Test
  public void theClipboardHoldsUnicode() {
    install("com.android.shell", "Shell");
    TestPhone phone = new TestPhone();
    assertEquals("", phone.ask(Operations.CLIPBOARD).string());
    phone.ask(Operations.SET_CLIPBOARD, FieldTest.UNICODE);
    assertEquals(FieldTest.UNICODE, phone.ask(Operations.CLIPBOARD).string());
  }

  @Test
  public void labelsAreEmptyWhereUnknown() {
    install("com.android.shell", "Shell");
    install("com.example.chat", "微信");
    List<String> packages = List.of("com.example.absent", "com.example.chat");
    assertEquals(List.of("", "微信"), new TestPhone().ask(Operations.LABELS, packages).strings());
  }

  @Test
  public void withoutAContextOnlyTheClipboardFails() {
    TestPhone phone = new TestPhone(null);
    assertTrue(phone.failure(Operations.CLIPBOARD).contains("no context"));
    assertEquals(List.of(""), phone.ask(Operations.LABELS, List.of("android")).strings());
    assertEquals(1, phone.tree().windows().size());
  }

  @Test
  public void aMissingServiceMethodLeavesTheRestOfTheDisplay() {
    TestPhone phone = new TestPhone();
    phone.locked = () -> true;
    phone.awake =
        () -> {
          throw new NoSuchMethodError("isInteractive");
        };
    assertEquals(
        new Wire.Display(360, 640, 0, true, true), phone.ask(Operations.DISPLAY).display());
  }

  private static void install(String name, String label) {
    PackageInfo app = new PackageInfo();
    app.packageName = name;
    app.applicationInfo = new ApplicationInfo();
    app.applicationInfo.packageName = name;
    app.applicationInfo.nonLocalizedLabel = label;
    shadowOf(RuntimeEnvironment.getApplication().getPackageManager()).installPackage(app);
  }
}
