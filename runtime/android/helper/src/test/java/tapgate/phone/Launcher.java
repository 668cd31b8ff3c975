package tapgate.phone;

import android.content.Context;
import android.graphics.Color;
import android.view.WindowManager;
import android.view.WindowManager.LayoutParams;
import android.widget.LinearLayout;
import android.widget.TextView;
import java.util.ArrayList;
import java.util.List;
import tapgate.apps.Apps;

/** The home screen: one labelled icon for each app. */
final class Launcher {
  private static final int COLUMNS = 4;
  private static final int ROW_DP = 88;

  private Launcher() {}

  static void show(Context base, Activities activities) {
    Context context = SystemWindow.context(base, "com.android.launcher3");
    int rowHeight = Math.round(ROW_DP * context.getResources().getDisplayMetrics().density);
    LinearLayout grid = new LinearLayout(context);
    grid.setOrientation(LinearLayout.VERTICAL);
    grid.setBackgroundColor(Color.DKGRAY);
    List<String> labels = new ArrayList<>(Apps.ALL.keySet());
    for (int first = 0; first < labels.size(); first += COLUMNS) {
      LinearLayout row = new LinearLayout(context);
      row.setWeightSum(COLUMNS);
      for (String label : labels.subList(first, Math.min(first + COLUMNS, labels.size()))) {
        TextView icon = SystemWindow.addCell(row, label);
        icon.setCompoundDrawablesWithIntrinsicBounds(0, android.R.drawable.sym_def_app_icon, 0, 0);
        icon.setOnClickListener(
            view -> Threads.MAIN.post(() -> activities.launch(Apps.ALL.get(label))));
      }
      grid.addView(row, LayoutParams.MATCH_PARENT, rowHeight);
    }
    LayoutParams place = new LayoutParams(LayoutParams.TYPE_APPLICATION);
    place.accessibilityTitle = "Launcher";
    context.getSystemService(WindowManager.class).addView(grid, place);
  }
}
