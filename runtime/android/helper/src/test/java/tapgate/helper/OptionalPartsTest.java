package tapgate.helper;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.ActivityThread;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageInfo;
import java.util.List;
import org.junit.Test;
import org.robolectric.RuntimeEnvironment;

/** What needs a context or a hidden service: it works, and where it cannot, it fails alone. */
public class OptionalPartsTest extends OnForm {
  @Test
  public void theContextClaimsTheShellsPackage() throws ReflectiveOperationException {
    ShellContext context = new ShellContext(ActivityThread.currentActivityThread());
    assertEquals("com.android.shell", context.get().getOpPackageName());
  }

  @Test
  public void theClipboardHoldsUnicode() {
    host.ask(Operations.SET_CLIPBOARD, "");
    assertEquals("", host.ask(Operations.CLIPBOARD).string());
    host.ask(Operations.SET_CLIPBOARD, FieldTest.UNICODE);
    assertEquals(FieldTest.UNICODE, host.ask(Operations.CLIPBOARD).string());
  }

  @Test
  public void labelsAreEmptyWhereUnknown() {
    install("com.example.chat", "微信");
    List<String> packages = List.of("com.example.absent", "com.example.chat");
    assertEquals(List.of("", "微信"), host.ask(Operations.LABELS, packages).strings());
  }

  @Test
  public void withoutAContextOnlyTheClipboardFails() {
    phone.missing.add("systemMain");
    restartHelper();
    assertTrue(host.failure(Operations.CLIPBOARD).contains("no context"));
    assertEquals(List.of(""), host.ask(Operations.LABELS, List.of("android")).strings());
    awaitForm();
  }

  @Test
  public void aMissingServiceMethodLeavesTheRestOfTheDisplay() {
    phone.locked = true;
    phone.missing.add("isInteractive");
    assertEquals(new Wire.Display(360, 640, 0, true, true), host.ask(Operations.DISPLAY).display());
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
