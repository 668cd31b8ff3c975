package tapgate.judge;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import maestro.Capability;
import maestro.DeviceInfo;
import maestro.Driver;
import maestro.KeyCode;
import maestro.MaestroException;
import maestro.Point;
import maestro.ScreenRecording;
import maestro.SwipeDirection;
import maestro.TreeNode;
import maestro.device.DeviceOrientation;
import maestro.device.Platform;
import maestro.utils.ScreenshotUtils;
import okio.Okio;
import okio.Sink;

/**
 * Does on the virtual phone what Maestro's Android driver and its app do on a real one, with the
 * same commands, waits and sleeps. Its methods are those of {@link Driver}, which Java cannot
 * implement: Kotlin has given one of them a hyphen.
 */
final class PhoneDriver {
  /** UI Automator holds a click for this long. */
  private static final int CLICK = 100;

  private static final int AFTER_KEY = 300;
  private static final int AFTER_CHARACTER = 75;
  private static final int AFTER_COMMIT = 250;
  private static final int AFTER_RECORDING = 3000;
  private static final Duration HELPER_INPUT = Duration.ofMillis(5);
  private static final String ALL_FILES = "MANAGE_EXTERNAL_STORAGE";

  private final Adb adb;
  private final Helper helper;
  private Duration overcharge = Duration.ZERO;
  private boolean mocksLocation;

  PhoneDriver(Adb adb, Helper helper) {
    this.adb = adb;
    this.helper = helper;
  }

  Driver asDriver() {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.isDefault()) {
            return InvocationHandler.invokeDefault(proxy, method, arguments);
          }
          var name = method.getName().split("-")[0];
          try {
            return getClass()
                .getDeclaredMethod(name, method.getParameterTypes())
                .invoke(this, arguments);
          } catch (InvocationTargetException error) {
            throw error.getCause();
          }
        };
    return (Driver)
        Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Driver.class}, handler);
  }

  /** The time that shell commands took beyond what Maestro's app would need for their work. */
  Duration overcharge() {
    return overcharge;
  }

  String name() {
    return adb.serial();
  }

  List<Capability> capabilities() {
    return List.of(Capability.FAST_HIERARCHY);
  }

  DeviceInfo deviceInfo() throws IOException {
    var size = helper.size();
    return new DeviceInfo(Platform.ANDROID, size.getX(), size.getY(), size.getX(), size.getY());
  }

  /** The engine never asks for a tree without the keyboard. */
  TreeNode contentDescriptor(boolean withoutKeyboard) throws Exception {
    helper.events().awaitQuiet();
    return Trees.read(helper.tree());
  }

  boolean isKeyboardVisible() throws Exception {
    var nodes = contentDescriptor(false).aggregate().stream();
    return nodes.anyMatch(node ->
        node.getAttributes()
            .getOrDefault("resource-id", "")
            .startsWith("com.google.android.inputmethod.latin:id"));
  }

  /** Maestro reads a picture by its content, so it is spared the time that a PNG would take. */
  void takeScreenshot(Sink out, boolean compressed) throws IOException {
    try (var sink = Okio.buffer(out)) {
      sink.write(helper.picture());
    }
  }

  boolean waitUntilScreenIsStatic(long limit) {
    return ScreenshotUtils.Companion.waitUntilScreenIsStatic(limit, 0.005, asDriver());
  }

  /**
   * For a named app it listens for 750 ms, in spells of up to 500, and settles after any change.
   */
  TreeNode waitForAppToSettle(TreeNode first, String app, Integer limit) throws Exception {
    if (app == null) {
      return settle(first, limit);
    }
    TreeNode settled = null;
    for (var end = System.nanoTime() + 750_000_000; System.nanoTime() < end; ) {
      if (helper.foreground().equals(app) && helper.events().comeWithin(500)) {
        settled = settle(first, limit);
      } else {
        Thread.sleep(50);
      }
    }
    return settled == null ? settle(first, null) : settled;
  }

  void tap(Point at) throws IOException {
    helper.tap(at, CLICK);
  }

  void longPress(Point at) throws IOException {
    swipe(at, at, 3000);
  }

  void scrollVertical() throws IOException {
    swipe(SwipeDirection.UP, 400);
  }

  void swipe(Point from, Point to, long time) throws IOException {
    adb.shell(
        "input swipe %d %d %d %d %d"
            .formatted(from.getX(), from.getY(), to.getX(), to.getY(), time));
  }

  void swipe(SwipeDirection direction, long time) throws IOException {
    var from =
        switch (direction) {
          case UP -> share(0.5f, 0.5f);
          case DOWN -> share(0.5f, 0.2f);
          case LEFT -> share(0.9f, 0.5f);
          case RIGHT -> share(0.1f, 0.5f);
        };
    swipe(from, direction, time);
  }

  void swipe(Point from, SwipeDirection direction, long time) throws IOException {
    var to =
        switch (direction) {
          case UP -> new Point(from.getX(), share(0, 0.1f).getY());
          case DOWN -> new Point(from.getX(), share(0, 0.9f).getY());
          case LEFT -> new Point(share(0.1f, 0).getX(), from.getY());
          case RIGHT -> new Point(share(0.9f, 0).getX(), from.getY());
        };
    swipe(from, to, time);
  }

  void pressKey(KeyCode key) throws Exception {
    adb.shell("input keyevent " + Vocabulary.code(key));
    Thread.sleep(AFTER_KEY);
  }

  void backPress() throws Exception {
    pressKey(KeyCode.BACK);
  }

  void hideKeyboard() throws Exception {
    backPress();
    settle(null, null);
  }

  void inputText(String text) throws Exception {
    if (text.chars().allMatch(character -> character < 128)) {
      for (var character : text.toCharArray()) {
        // Maestro has no key for a control character, and forgets the shift of a double quote.
        helper.type(
            Character.isISOControl(character) ? "" : character == '"' ? "'" : "" + character);
        Thread.sleep(AFTER_CHARACTER);
      }
      return;
    }
    // It notes the keyboard, enables and chooses its own, asks if that is up, commits and goes
    // back.
    standIn(5);
    helper.commit(text);
    Thread.sleep(AFTER_COMMIT);
    standIn(1);
  }

  void eraseText(int count) throws IOException {
    for (var erased = 0; erased < count; erased++) {
      helper.press(Vocabulary.code(KeyCode.BACKSPACE));
    }
  }

  void launchApp(String app, Map<String, Object> arguments) throws IOException, MaestroException {
    if (!isInstalled(app)) {
      throw new MaestroException.UnableToLaunchApp("Package " + app + " is not installed", null);
    }
    var line = new StringBuilder("am start -c android.intent.category.LAUNCHER -p " + app);
    arguments.forEach((key, value) -> {
      var option =
          switch (value) {
            case Boolean _ -> "--ez";
            case Integer _ -> "--ei";
            case Long _ -> "--el";
            case Double _ -> "--ed";
            default -> "--es";
          };
      line.append(" %s %s %s".formatted(option, Adb.quote(key), Adb.quote(value)));
    });
    asMaestrosApp(line.toString());
  }

  void stopApp(String app) throws IOException {
    adb.shell("am force-stop " + app);
  }

  void killApp(String app) throws IOException {
    adb.shell("am kill " + app);
  }

  void clearAppState(String app) throws IOException {
    if (isInstalled(app)) {
      adb.shell("pm clear " + app);
    }
  }

  /** Android has none. */
  void clearKeychain() {}

  void openLink(String link, String app, boolean verifies, boolean inBrowser) throws Exception {
    if (inBrowser) {
      adb.shell("pm list packages");
    }
    adb.shell("am start -a android.intent.action.VIEW -d \"" + link + "\"");
    if (verifies) {
      // It looks for Android's chooser twice and for Chrome's welcome twice. Neither comes here.
      standIn(1);
      waitUntilScreenIsStatic(3000);
      for (var looks = 0; looks < 3; looks++) {
        contentDescriptor(false);
      }
      settle(null, null);
      contentDescriptor(false);
    }
  }

  void setPermissions(String app, Map<String, String> permissions) throws IOException {
    if (permissions.containsKey("all")) {
      // Maestro finds the APK with one command, and pulls it to read these. The pull is free here.
      var lines = adb.shell("dumpsys package " + app).lines().map(String::strip);
      for (var permission :
          lines.filter(line -> line.matches("android\\.permission\\.\\w+")).toList()) {
        setPermission(app, permission, permissions.get("all"));
      }
    }
    for (var name : permissions.keySet().stream().filter(name -> !name.equals("all")).toList()) {
      for (var permission : Vocabulary.permissions(name)) {
        setPermission(app, permission, permissions.get(name));
      }
    }
  }

  void setLocation(double latitude, double longitude) throws IOException {
    var providers = "cmd location providers ";
    if (!mocksLocation) {
      // It grants its app two permissions first.
      standIn(2);
      adb.shell("appops set 2000 android:mock_location allow");
      asMaestrosApp(
          providers + "add-test-provider gps; " + providers + "set-test-provider-enabled gps true");
      mocksLocation = true;
    }
    asMaestrosApp(
        providers + "set-test-provider-location gps --location " + latitude + "," + longitude);
  }

  void addMedia(List<File> files) throws IOException {
    for (var file : files) {
      if (!file.getName().matches(".*\\.(png|jpe?g|gif|mp4)")) {
        throw new IllegalArgumentException("Maestro adds no media like " + file.getName());
      }
      var path = Adb.quote("/sdcard/Pictures/" + file.getName());
      asMaestrosApp(
          "echo >"
              + path
              + "; am broadcast -a android.intent.action.MEDIA_SCANNER_SCAN_FILE -d file://"
              + path);
    }
  }

  void setOrientation(DeviceOrientation orientation) throws IOException {
    var turns = List.of("PORTRAIT", "LANDSCAPE_LEFT", "UPSIDE_DOWN", "LANDSCAPE_RIGHT");
    adb.shell("settings put system accelerometer_rotation 0");
    adb.shell("settings put system user_rotation " + turns.indexOf(orientation.name()));
  }

  boolean isAirplaneModeEnabled() throws IOException {
    return adb.shell("cmd connectivity airplane-mode").equals("enabled");
  }

  void setAirplaneMode(boolean on) throws IOException {
    adb.shell("getprop ro.build.version.sdk");
    adb.shell("cmd connectivity airplane-mode " + (on ? "enable" : "disable"));
  }

  boolean isDarkModeEnabled() throws IOException {
    return adb.shell("cmd uimode night").endsWith("yes");
  }

  void setDarkMode(boolean on) throws IOException {
    adb.shell("cmd uimode night " + (on ? "yes" : "no"));
  }

  /** Only the time is modelled: one command starts a recording, and one and a sleep end it. */
  ScreenRecording startScreenRecording(Sink out) throws IOException {
    standIn(1);
    return () -> {
      try {
        standIn(1);
        Thread.sleep(AFTER_RECORDING);
      } catch (IOException | InterruptedException error) {
        throw new IllegalStateException(error);
      }
    };
  }

  private TreeNode settle(TreeNode first, Integer limit) throws ReflectiveOperationException {
    var methods = Arrays.stream(ScreenshotUtils.Companion.getClass().getMethods());
    Method settling =
        methods
            .filter(method -> method.getName().matches("waitForAppToSettle-\\w+"))
            .findAny()
            .orElseThrow();
    return (TreeNode) settling.invoke(ScreenshotUtils.Companion, first, asDriver(), limit);
  }

  private void setPermission(String app, String permission, String value) throws IOException {
    try {
      if (permission.endsWith(ALL_FILES)) {
        var mode = value.matches("allow|deny") ? value : "default";
        adb.shell("appops set --uid %s %s %s".formatted(app, ALL_FILES, mode));
      } else {
        adb.shell(
            "pm %s %s %s".formatted(value.equals("allow") ? "grant" : "revoke", app, permission));
      }
    } catch (Adb.Refused _) {
      // Maestro goes on, whatever the reason.
    }
  }

  private boolean isInstalled(String app) throws IOException {
    return adb.shell("pm list packages --user 0 " + app)
        .lines()
        .anyMatch(("package:" + app)::equals);
  }

  private Point share(float across, float down) throws IOException {
    var size = helper.size();
    return new Point((int) (size.getX() * across), (int) (size.getY() * down));
  }

  /** For work that Maestro's app does without a shell. It counts as one of the helper's inputs. */
  private void asMaestrosApp(String line) throws IOException {
    var began = System.nanoTime();
    adb.shell(line);
    overcharge = overcharge.plusNanos(System.nanoTime() - began).minus(HELPER_INPUT);
  }

  /** Takes the time of commands that concern Maestro's own app, which this phone lacks. */
  private void standIn(int commands) throws IOException {
    for (var sent = 0; sent < commands; sent++) {
      adb.shell("true");
    }
  }
}
