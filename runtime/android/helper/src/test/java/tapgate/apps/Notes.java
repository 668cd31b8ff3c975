package tapgate.apps;

import android.app.AlertDialog;
import android.graphics.Color;
import android.view.View;
import android.widget.PopupMenu;
import android.widget.PopupWindow;
import java.util.List;
import org.json.JSONObject;

/** A dialog, a menu and a popup, each in a window of its own. */
public final class Notes extends App {
  private AlertDialog dialog;
  private PopupWindow tip;
  private View more;
  private View help;

  @Override
  View content() {
    more = button("More", this::showMenu);
    help = button("Help", this::showTip);
    return column(
        button("Close note", this::showDialog),
        more,
        help,
        button("Erase note"),
        text("Milk, eggs, flour"),
        text("Tea, rice, lemons"),
        button("Pin note"));
  }

  private void showDialog() {
    dialog =
        new AlertDialog.Builder(this)
            .setTitle("Keep your changes?")
            .setNegativeButton("Don't save", (shown, which) -> press("Don't save"))
            .setPositiveButton("Keep", (shown, which) -> press("Keep"))
            .show();
  }

  private void showMenu() {
    PopupMenu menu = new PopupMenu(this, more);
    List.of("Duplicate", "Print", "Word count").forEach(menu.getMenu()::add);
    menu.setOnMenuItemClickListener(item -> {
      press(item.getTitle().toString());
      return true;
    });
    menu.show();
  }

  /** It takes no focus, so the page around it stays live. It hides "Erase note". */
  private void showTip() {
    View understood = button("Got it", () -> tip.dismiss());
    understood.setBackgroundColor(Color.YELLOW);
    tip = new PopupWindow(understood, help.getWidth(), help.getHeight() + dp(8));
    tip.showAsDropDown(help);
  }

  @Override
  public JSONObject state() {
    return stateWith(
        "dialog", dialog != null && dialog.isShowing(), "tip", tip != null && tip.isShowing());
  }
}
