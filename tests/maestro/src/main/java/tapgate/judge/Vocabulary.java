package tapgate.judge;

import java.util.List;
import java.util.stream.Stream;
import maestro.KeyCode;

/** What Maestro's names for keys and permissions stand for on Android. */
final class Vocabulary {
  private Vocabulary() {}

  static int code(KeyCode key) {
    return switch (key) {
      case HOME -> 3;
      case BACK -> 4;
      case REMOTE_UP -> 19;
      case REMOTE_DOWN -> 20;
      case REMOTE_LEFT -> 21;
      case REMOTE_RIGHT -> 22;
      case REMOTE_CENTER -> 23;
      case VOLUME_UP -> 24;
      case VOLUME_DOWN -> 25;
      case POWER -> 26;
      // This is Android's space bar, and what Maestro sends.
      case TAB -> 62;
      case ENTER -> 66;
      case BACKSPACE -> 67;
      case REMOTE_MENU -> 82;
      case REMOTE_PLAY_PAUSE -> 85;
      case REMOTE_STOP -> 86;
      case REMOTE_NEXT -> 87;
      case REMOTE_PREVIOUS -> 88;
      case REMOTE_REWIND -> 89;
      case REMOTE_FAST_FORWARD -> 90;
      case REMOTE_BUTTON_A -> 96;
      case REMOTE_BUTTON_B -> 97;
      case ESCAPE -> 111;
      case TV_INPUT -> 178;
      case TV_INPUT_HDMI_1 -> 243;
      case TV_INPUT_HDMI_2 -> 244;
      case TV_INPUT_HDMI_3 -> 245;
      case LOCK -> 276;
      case REMOTE_SYSTEM_NAVIGATION_UP -> 280;
      case REMOTE_SYSTEM_NAVIGATION_DOWN -> 281;
    };
  }

  static List<String> permissions(String name) {
    var storage = "READ_EXTERNAL_STORAGE WRITE_EXTERNAL_STORAGE";
    var group =
        switch (name) {
          case "bluetooth" -> "BLUETOOTH_CONNECT BLUETOOTH_SCAN";
          case "calendar" -> "READ_CALENDAR WRITE_CALENDAR";
          case "camera" -> "CAMERA";
          case "contacts" -> "READ_CONTACTS WRITE_CONTACTS";
          case "location" -> "ACCESS_COARSE_LOCATION ACCESS_FINE_LOCATION";
          case "medialibrary" -> storage + " READ_MEDIA_AUDIO READ_MEDIA_IMAGES READ_MEDIA_VIDEO";
          case "microphone" -> "RECORD_AUDIO";
          case "notifications" -> "POST_NOTIFICATIONS";
          case "phone" -> "ANSWER_PHONE_CALLS CALL_PHONE";
          case "sms" -> "READ_SMS RECEIVE_SMS SEND_SMS";
          case "storage" -> storage;
          default -> null;
        };
    return group == null
        ? List.of(name.replaceAll("[^\\w.]", ""))
        : Stream.of(group.split(" ")).map("android.permission."::concat).toList();
  }
}
