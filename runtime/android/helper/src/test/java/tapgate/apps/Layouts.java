package tapgate.apps;

import android.view.MotionEvent;
import android.view.View;
import android.widget.FrameLayout;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONObject;

/** Shows seeded layouts, and records what Android did with each touch. */
public final class Layouts extends App {
  private final List<String> touched = new ArrayList<>();
  private final List<String> clicked = new ArrayList<>();
  private int fingersDown;
  private FrameLayout stage;
  private SeededLayout layout;
  private boolean probing;

  @Override
  View content() {
    stage = stack(text("No layout yet"));
    // Within another frame, which takes the bars' insets, so that no view is touched under a bar.
    return stack(stage);
  }

  /**
   * By {@code do}: "build" shows the layout of {@code seed}; "collect" gives the touches and clicks
   * since it last did; "probe" gives the targets that a finger could reach; "list" gives the views.
   */
  @Override
  public JSONObject command(JSONObject request) {
    return switch (request.optString("do")) {
      case "build" -> build(request.optLong("seed"));
      case "collect" -> collect();
      case "probe" -> probe();
      case "list" -> json("views", ViewListing.of(layout.root, layout.clickable));
      default -> throw new IllegalArgumentException("no such command: " + request);
    };
  }

  private JSONObject build(long seed) {
    if (stage.getWidth() == 0) {
      throw new IllegalStateException("the window is not laid out yet");
    }
    layout = new SeededLayout(this, seed, stage.getWidth(), stage.getHeight());
    layout.clickable.forEach((view, name) -> view.setOnClickListener(same -> clicked.add(name)));
    stage.removeAllViews();
    stage.addView(layout.root);
    // Now and not at the next frame, so that the layout is final when the answer leaves.
    layout.root.measure(exactly(stage.getWidth()), exactly(stage.getHeight()));
    layout.root.layout(0, 0, stage.getWidth(), stage.getHeight());
    layout.scroll();
    return json("targets", layout.targets.stream().map(Target::label).toList());
  }

  private static int exactly(int size) {
    return View.MeasureSpec.makeMeasureSpec(size, View.MeasureSpec.EXACTLY);
  }

  private JSONObject collect() {
    if (fingersDown > 0) {
      return json("touched", List.of(), "clicked", List.of(), "busy", true);
    }
    JSONObject record = state();
    touched.clear();
    clicked.clear();
    return record;
  }

  private JSONObject probe() {
    Probe probe = new Probe(getWindow().getDecorView(), layout.clickable.keySet());
    probing = true;
    try {
      return json(
          "square_dp",
          Probe.SQUARE_DP,
          "reachable",
          layout.targets.stream().filter(probe::reaches).map(Target::label).toList());
    } finally {
      probing = false;
    }
  }

  @Override
  public boolean dispatchTouchEvent(MotionEvent event) {
    int action = event.getActionMasked();
    if (!probing && action == MotionEvent.ACTION_DOWN) {
      touched.add(event.getRawX() + "," + event.getRawY());
      fingersDown++;
    }
    boolean handled = super.dispatchTouchEvent(event);
    if (!probing && (action == MotionEvent.ACTION_UP || action == MotionEvent.ACTION_CANCEL)) {
      // A view posts its click, so the touch is over only when what it posted has run.
      stage.post(() -> fingersDown--);
    }
    return handled;
  }

  @Override
  public JSONObject state() {
    return json("touched", touched, "clicked", clicked, "busy", fingersDown > 0);
  }
}
