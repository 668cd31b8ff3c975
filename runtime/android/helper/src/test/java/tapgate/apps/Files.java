package tapgate.apps;

import android.graphics.Color;
import android.view.Gravity;
import android.view.View;
import org.json.JSONObject;

/** A bottom sheet and its scrim. "Move to bin" comes to lie exactly over "Rename". */
public final class Files extends App {
  private View scrim;
  private View sheet;

  @Override
  View content() {
    View page =
        stack(
            column(text("Report.pdf"), button("Details"), button("Actions", this::open)),
            placed(button("Rename"), FILL, WRAP, Gravity.BOTTOM));
    scrim = new View(this);
    scrim.setBackgroundColor(0x99000000);
    scrim.setOnClickListener(view -> {
      press("the scrim");
      close();
    });
    sheet = column(button("Make a copy", this::close), button("Move to bin", this::close));
    sheet.setBackgroundColor(Color.WHITE);
    // The sheet is the earliest child: only its elevation puts it in front.
    sheet.setElevation(dp(16));
    close();
    return stack(placed(sheet, FILL, WRAP, Gravity.BOTTOM), page, scrim);
  }

  private void open() {
    scrim.setVisibility(View.VISIBLE);
    sheet.setVisibility(View.VISIBLE);
    sheet.setTranslationY(sheet.getHeight());
    sheet.animate().translationY(0).setDuration(250);
  }

  private void close() {
    scrim.setVisibility(View.GONE);
    sheet.setVisibility(View.INVISIBLE);
  }

  @Override
  public JSONObject state() {
    return stateWith("open", sheet.isShown() && sheet.getTranslationY() == 0);
  }
}
