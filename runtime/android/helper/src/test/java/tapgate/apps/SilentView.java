package tapgate.apps;

import android.graphics.Rect;
import android.view.MotionEvent;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeProvider;
import android.widget.Button;
import android.widget.TextView;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Rows that are virtual nodes and send no accessibility event, whatever happens to them. Compose
 * and Chromium are like this when UiAutomation is the only listener.
 */
final class SilentView {
  final View view;

  private final List<String> buttons;
  private final Consumer<String> onTap;
  private final int rowHeight;
  private final List<String> rows = new ArrayList<>();

  SilentView(App app, List<String> buttons, Consumer<String> onTap) {
    this.buttons = buttons;
    this.onTap = onTap;
    rowHeight = app.dp(48);
    AccessibilityNodeProvider nodes = new Nodes();
    view =
        new View(app) {
          @Override
          public AccessibilityNodeProvider getAccessibilityNodeProvider() {
            return nodes;
          }
        };
    // Not a click listener: a click sends an event.
    view.setOnTouchListener((touched, event) -> touch(event));
    show(List.of());
  }

  /** Replaces the lines below the buttons. */
  void show(List<String> lines) {
    rows.clear();
    rows.addAll(buttons);
    rows.addAll(lines);
  }

  private boolean touch(MotionEvent event) {
    int row = Math.floorDiv((int) event.getY(), rowHeight);
    if (event.getActionMasked() == MotionEvent.ACTION_UP && row >= 0 && row < buttons.size()) {
      onTap.accept(buttons.get(row));
    }
    return true;
  }

  @SuppressWarnings("deprecation") // The constructors that replace obtain came with API 30.
  private final class Nodes extends AccessibilityNodeProvider {
    @Override
    public AccessibilityNodeInfo createAccessibilityNodeInfo(int row) {
      if (row == HOST_VIEW_ID) {
        return host();
      }
      return row >= 0 && row < rows.size() ? row(row) : null;
    }

    private AccessibilityNodeInfo host() {
      AccessibilityNodeInfo node = AccessibilityNodeInfo.obtain(view);
      view.onInitializeAccessibilityNodeInfo(node);
      for (int row = 0; row < rows.size(); row++) {
        node.addChild(view, row);
      }
      return node;
    }

    private AccessibilityNodeInfo row(int row) {
      boolean isButton = row < buttons.size();
      Rect whole = App.bounds(view);
      int top = whole.top + row * rowHeight;
      AccessibilityNodeInfo node = AccessibilityNodeInfo.obtain(view, row);
      node.setParent(view);
      node.setPackageName(view.getContext().getPackageName());
      node.setClassName((isButton ? Button.class : TextView.class).getName());
      node.setText(rows.get(row));
      node.setClickable(isButton);
      node.setEnabled(true);
      node.setVisibleToUser(true);
      node.setBoundsInScreen(new Rect(whole.left, top, whole.right, top + rowHeight));
      return node;
    }
  }
}
