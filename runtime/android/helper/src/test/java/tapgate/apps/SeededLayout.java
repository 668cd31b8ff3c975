package tapgate.apps;

import android.util.Size;
import android.view.View;
import android.view.ViewGroup;
import android.widget.Button;
import android.widget.FrameLayout;
import android.widget.HorizontalScrollView;
import android.widget.ImageView;
import android.widget.LinearLayout;
import android.widget.ScrollView;
import android.widget.TextView;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Views made at random. The same seed on the same display gives the same views. */
final class SeededLayout {
  private static final List<String> COLOURS =
      List.of(
          "Amber", "Blue", "Coral", "Green", "Ivory", "Jade", "Lilac", "Olive", "Pink", "Red",
          "Teal", "White");
  private static final List<String> ANIMALS =
      List.of(
          "bear", "crow", "deer", "frog", "goat", "hare", "lynx", "mole", "newt", "seal", "toad",
          "wolf");
  private static final int DEEPEST = 3;

  final FrameLayout root;
  final List<Target> targets = new ArrayList<>();

  /** Every view that takes clicks, with a name. Those that are no target have no label. */
  final Map<View, String> clickable = new LinkedHashMap<>();

  private final App app;
  private final SplittableRandom random;
  private final List<String> unusedLabels = new ArrayList<>();
  private final List<Runnable> scrolls = new ArrayList<>();

  SeededLayout(App app, long seed, int width, int height) {
    this.app = app;
    random = new SplittableRandom(seed);
    for (String colour : COLOURS) {
      ANIMALS.forEach(animal -> unusedLabels.add(colour + " " + animal));
    }
    root = new FrameLayout(app);
    // A view that took the focus would be scrolled into sight.
    root.setDescendantFocusability(ViewGroup.FOCUS_BLOCK_DESCENDANTS);
    root.setClipChildren(chance(70));
    fill(root, new Size(width, height), random.nextInt(5, 9), 0);
  }

  /** Only once the views are laid out, since Android limits an offset to the content's size. */
  void scroll() {
    scrolls.forEach(Runnable::run);
  }

  /** Adds views to a group until they hold the given number of targets. */
  private void fill(ViewGroup parent, Size room, int count, int depth) {
    while (count > 0) {
      if (chance(20)) {
        add(parent, room, caption(), leafSize());
      }
      if (chance(5)) {
        add(parent, room, unlabelled(new View(app)), groupSize(room));
      }
      if (depth < DEEPEST && chance(45 - 10 * depth)) {
        int share = random.nextInt(1, Math.min(count, 5) + 1);
        Size size = groupSize(room);
        add(
            parent,
            room,
            chance(35) ? scroller(size, share, depth + 1) : group(size, share, depth + 1),
            size);
        count -= share;
      } else {
        add(parent, room, leaf(), leafSize());
        count--;
      }
    }
  }

  private View leaf() {
    String label = label();
    View view;
    if (chance(20)) {
      view = new ImageView(app);
      view.setContentDescription(label);
    } else {
      TextView text = chance(50) ? new Button(app) : new TextView(app);
      text.setAllCaps(false);
      text.setText(label);
      // A button's animator would overwrite the seeded elevation, and change it at each touch.
      text.setStateListAnimator(null);
      view = text;
    }
    addTarget(new Target(label, view, view));
    return view;
  }

  private TextView caption() {
    TextView caption = new TextView(app);
    caption.setText(label());
    return caption;
  }

  private View group(Size size, int count, int depth) {
    ViewGroup group = chance(55) ? new FrameLayout(app) : line(chance(65));
    clipAndPad(group);
    if (chance(15)) {
      String label = label();
      group.setContentDescription(label);
      addTarget(new Target(label, group, group));
      count--;
    } else if (chance(20)) {
      TextView caption = caption();
      group.addView(caption, app.dp(80), app.dp(24));
      addTarget(new Target(caption.getText().toString(), group, caption));
      count--;
    } else if (chance(12)) {
      unlabelled(group);
    }
    fill(group, size, count, depth);
    return group;
  }

  private View scroller(Size size, int count, int depth) {
    boolean vertical = chance(60);
    ViewGroup scroller = vertical ? new ScrollView(app) : new HorizontalScrollView(app);
    clipAndPad(scroller);
    ViewGroup content = chance(50) ? new FrameLayout(app) : line(vertical);
    // Below 1, the content may well fit, and then there is nothing to scroll.
    double stretch = random.nextDouble(0.5, 2);
    Size room =
        vertical
            ? new Size(size.getWidth(), (int) (size.getHeight() * stretch))
            : new Size((int) (size.getWidth() * stretch), size.getHeight());
    content.setMinimumWidth(room.getWidth());
    content.setMinimumHeight(room.getHeight());
    fill(content, room, count, depth);
    scroller.addView(content);
    double part = chance(30) ? 0 : random.nextDouble();
    scrolls.add(() ->
        scroller.scrollTo(
            vertical ? 0 : (int) (part * Math.max(0, content.getWidth() - scroller.getWidth())),
            vertical ? (int) (part * Math.max(0, content.getHeight() - scroller.getHeight())) : 0));
    return scroller;
  }

  private LinearLayout line(boolean vertical) {
    LinearLayout line = new LinearLayout(app);
    line.setOrientation(vertical ? LinearLayout.VERTICAL : LinearLayout.HORIZONTAL);
    line.setBaselineAligned(false);
    return line;
  }

  private void clipAndPad(ViewGroup group) {
    group.setClipChildren(chance(70));
    if (chance(35)) {
      group.setPadding(length(0, 24), length(0, 24), length(0, 24), length(0, 24));
      group.setClipToPadding(chance(60));
    }
  }

  private void addTarget(Target target) {
    targets.add(target);
    clickable.put(target.view(), target.label());
    target.view().setEnabled(!chance(7));
  }

  private View unlabelled(View view) {
    clickable.put(view, "unlabelled " + (clickable.size() + 1));
    return view;
  }

  private void add(ViewGroup parent, Size room, View child, Size size) {
    ViewGroup.MarginLayoutParams place;
    if (parent instanceof LinearLayout) {
      place = new LinearLayout.LayoutParams(size.getWidth(), size.getHeight());
      // A negative margin lays a view over the one before it.
      place.setMargins(length(-12, 16), length(-12, 16), 0, 0);
    } else {
      place = new FrameLayout.LayoutParams(size.getWidth(), size.getHeight());
      place.setMargins(
          offset(room.getWidth() - size.getWidth()),
          offset(room.getHeight() - size.getHeight()),
          0,
          0);
    }
    parent.addView(child, place);
    vary(child);
  }

  /** Mostly within the parent, and sometimes over its edge. */
  private int offset(int slack) {
    return random.nextInt(Math.max(slack, 0) + 1) + (chance(20) ? length(-48, 48) : 0);
  }

  private void vary(View view) {
    if (clickable.containsKey(view) || chance(30)) {
      view.setBackgroundColor(0xff808080 | random.nextInt(0x1000000));
    }
    if (chance(30)) {
      view.setElevation(length(1, 12));
    }
    if (chance(12)) {
      view.setTranslationZ(length(-6, 12));
    }
    if (chance(20)) {
      // Not whole pixels, as at the end of a drag.
      view.setTranslationX(length(-60, 60) + random.nextInt(4) / 4f);
      view.setTranslationY(length(-60, 60) + random.nextInt(4) / 4f);
    }
    if (clickable.containsKey(view) && chance(6)) {
      // Neither can be seen, but a transparent view still takes touches.
      if (chance(50)) {
        view.setAlpha(0);
      } else {
        view.setVisibility(View.INVISIBLE);
      }
    }
  }

  private Size leafSize() {
    return new Size(length(40, 200), length(28, 88));
  }

  private Size groupSize(Size room) {
    return new Size(
        (int) (room.getWidth() * random.nextDouble(0.45, 1.05)),
        (int) (room.getHeight() * random.nextDouble(0.3, 0.9)));
  }

  private String label() {
    return unusedLabels.remove(random.nextInt(unusedLabels.size()));
  }

  private int length(int leastDp, int mostDp) {
    return app.dp(random.nextInt(leastDp, mostDp + 1));
  }

  private boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }
}
