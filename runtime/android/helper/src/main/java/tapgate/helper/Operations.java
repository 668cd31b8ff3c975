package tapgate.helper;

import android.graphics.Rect;
import android.hardware.input.IInputManager;
import android.view.accessibility.AccessibilityNodeInfo;

/** The table of operations in docs/helper-protocol.md. */
final class Operations {
  static final int DISPLAY = 1;
  static final int FOREGROUND = 2;
  static final int TREE = 3;
  static final int PICTURE = 4;
  static final int WAIT = 5;
  static final int TOUCH = 6;
  static final int KEYS = 7;
  static final int FIELD = 8;
  static final int SET_TEXT = 9;
  static final int TYPE = 10;
  static final int CLIPBOARD = 11;
  static final int SET_CLIPBOARD = 12;
  static final int LABELS = 13;
  static final int SET_PROGRESS = 14;

  private final Automation automation;
  private final Windows windows;
  private final Changes changes;
  private final ShellContext context;
  private final Screen screen;
  private final Touch touch;
  private final Keys keys;

  Operations(
      Automation automation,
      Changes changes,
      Screen screen,
      IInputManager input,
      ShellContext context) {
    this.automation = automation;
    this.changes = changes;
    this.screen = screen;
    this.context = context;
    windows = new Windows(automation);
    touch = new Touch(input, changes);
    keys = new Keys(input);
  }

  /** Never throws: whatever a vendor's build does to one request, the next is served. */
  Reply answer(Request request) {
    long sentBefore = eventsSent();
    try {
      if (hasOnlyAwake(request.operation) && request.readBoolean() && !screen.isAwake()) {
        return Reply.asleep(request);
      }
      Reply reply = Reply.done(request);
      perform(request, reply);
      return reply.finish();
    } catch (Errands.Frozen silent) {
      return Reply.frozen(request);
    } catch (LinkageError missing) {
      return injects(request.operation) && eventsSent() == sentBefore
          ? Reply.unable(request, missing)
          : Reply.failed(request, missing);
    } catch (Throwable failure) {
      return Reply.failed(request, failure);
    }
  }

  /** Lifts every finger and key, and refuses further input. */
  void stopInput() {
    touch.stop();
    keys.stop();
  }

  private static boolean injects(int operation) {
    return operation == TOUCH || operation == KEYS || operation == TYPE;
  }

  private static boolean hasOnlyAwake(int operation) {
    return injects(operation) || operation == SET_PROGRESS;
  }

  private long eventsSent() {
    return touch.eventsSent() + keys.eventsSent();
  }

  private boolean setText(String text, int cursor) throws Errands.Frozen, InterruptedException {
    AccessibilityNodeInfo field = automation.focusedField();
    return automation.errands.act(
        Errands.UNKNOWN_WINDOW, progress -> Field.setText(field, text, cursor));
  }

  private void perform(Request request, Reply reply) throws Exception {
    switch (request.operation) {
      case DISPLAY:
        screen.describe(reply);
        break;
      case FOREGROUND:
        reply.putString(automation.foregroundPackage());
        break;
      case TREE:
        reply.putLong(changes.counter());
        Tree.describe(windows.read(screen.describe(reply)), reply);
        reply.putStrings(changes.recentToasts());
        break;
      case PICTURE:
        Picture picture = new Picture(request);
        Rect display = screen.describe(reply);
        picture.encode(automation.screenshot(display), reply);
        break;
      case WAIT:
        reply.putLong(changes.await(request.readLong(), request.readUnsignedInt()));
        break;
      case TOUCH:
        touch.play(request);
        break;
      case KEYS:
        keys.play(request);
        break;
      case FIELD:
        reply.putBoolean(screen.isAwake());
        Field.describe(automation.focusedField(), reply);
        break;
      case SET_TEXT:
        reply.putBoolean(setText(request.readString(), request.readInt()));
        break;
      case TYPE:
        reply.putBoolean(keys.type(request.readString()));
        break;
      case CLIPBOARD:
        reply.putString(Clipboard.read(context));
        break;
      case SET_CLIPBOARD:
        Clipboard.write(context, request.readString());
        break;
      case LABELS:
        Labels.describe(context, request, reply);
        break;
      case SET_PROGRESS:
        reply.putByte(
            Slider.set(
                windows.read(screen.bounds()),
                request.readRect(),
                request.readFloat(),
                automation.errands));
        break;
      default:
        throw new UnsupportedOperationException("no operation " + request.operation);
    }
  }
}
