package tapgate.apps;

import android.graphics.Color;
import android.view.Gravity;
import android.view.View;
import android.widget.LinearLayout;
import android.widget.TextView;
import java.util.List;
import org.json.JSONObject;

/** A drawer that slides over the page, with a scrim beside it. All are in one window. */
public final class Mail extends App {
  private View scrim;
  private LinearLayout drawer;
  private TextView title;
  private int drawerWidth;

  @Override
  View content() {
    title = text("Showing Inbox");
    View page =
        column(
            button("Open folders", this::open),
            title,
            button("Archive all"),
            button("Mark as read"));
    scrim = new View(this);
    scrim.setBackgroundColor(0x99000000);
    scrim.setOnClickListener(view -> {
      press("the scrim");
      close();
    });
    scrim.setVisibility(View.GONE);
    drawer = column();
    for (String folder : List.of("Starred", "Drafts", "Spam", "Outbox")) {
      drawer.addView(
          button(
              folder,
              () -> {
                title.setText("Showing " + folder);
                close();
              }));
    }
    drawerWidth = getResources().getDisplayMetrics().widthPixels * 3 / 4;
    drawer.setBackgroundColor(Color.WHITE);
    drawer.setElevation(dp(16));
    drawer.setTranslationX(-drawerWidth);
    return stack(page, scrim, placed(drawer, drawerWidth, FILL, Gravity.START));
  }

  private void open() {
    scrim.setVisibility(View.VISIBLE);
    drawer.animate().translationX(0).setDuration(250);
  }

  private void close() {
    scrim.setVisibility(View.GONE);
    drawer.animate().translationX(-drawerWidth).setDuration(250);
  }

  @Override
  public JSONObject state() {
    return stateWith("open", drawer.getTranslationX() == 0, "title", title.getText());
  }
}
