package tapgate.helper;

import android.graphics.Rect;
import android.graphics.RectF;
import android.os.Build;
import android.os.Parcelable;
import android.text.Spanned;
import android.text.style.ClickableSpan;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Makes nodes of the links inside one window's text, which Android gives only as spans. */
final class Links {
  private static final String CLASS_NAME = "android.text.style.ClickableSpan";
  private static final int FLAGS = Nodes.CLICKABLE | Nodes.ENABLED;

  /** Each question is one or two round trips. A screen seldom has more paragraphs with links. */
  private static final int MOST_QUESTIONS = 16;

  /** Android allows 20,000, but at about 70 bytes each those would overflow a binder call. */
  private static final int MOST_CHARACTERS = 2000;

  /** An app that is still prefetching answers from that work, without the places, and stops it. */
  private static final int TRIES = 2;

  private final List<Node> nodes;
  private final Errands.Progress progress;
  private int questionsLeft = MOST_QUESTIONS;

  Links(List<Node> nodes, Errands.Progress progress) {
    this.nodes = nodes;
    this.progress = progress;
  }

  /** Adds the links in the text of the node at {@code parent}. It refreshes {@code info}. */
  void addTo(int parent, AccessibilityNodeInfo info) {
    Node holder = nodes.get(parent);
    if (!(holder.text instanceof Spanned)
        || (holder.flags & (Nodes.EDITABLE | Nodes.PASSWORD)) != 0
        || holder.bounds.isEmpty()) {
      return;
    }
    Spanned text = (Spanned) holder.text;
    ClickableSpan[] spans = text.getSpans(0, text.length(), ClickableSpan.class);
    Arrays.sort(spans, Comparator.comparingInt(text::getSpanStart));
    Parcelable[] places = {};
    int first = 0;
    for (ClickableSpan span : spans) {
      int start = text.getSpanStart(span);
      int end = text.getSpanEnd(span);
      if (start < 0 || start >= end || end - start > MOST_CHARACTERS) {
        continue;
      }
      if (end > first + places.length) {
        first = start;
        int last = Math.max(end, text.getSpanEnd(spans[spans.length - 1]));
        places = locate(info, text, first, Math.min(last - first, MOST_CHARACTERS));
        if (places == null) {
          return;
        }
      }
      List<Rect> runs = runs(Arrays.copyOfRange(places, start - first, end - first), holder.bounds);
      add(parent, text.toString().substring(start, end), runs);
    }
  }

  /** Null where the app cannot say, or its text has changed meanwhile. */
  private Parcelable[] locate(AccessibilityNodeInfo info, Spanned text, int start, int length) {
    Parcelable[] places = null;
    if (Build.VERSION.SDK_INT >= 26) {
      int tries = Api26.locatesCharacters(info) && questionsLeft-- > 0 ? TRIES : 0;
      for (; places == null && tries > 0; tries--) {
        places = Api26.characterLocations(info, start, length);
        progress.made();
      }
    }
    return text.toString().equals(String.valueOf(info.getText())) ? places : null;
  }

  private void add(int parent, String words, List<Rect> runs) {
    if (runs.isEmpty()) {
      return;
    }
    Rect widest = Collections.max(runs, Comparator.comparingInt(Rect::width));
    int place = nodes.size();
    Node link = new Node(parent, CLASS_NAME, widest, FLAGS);
    link.text = words;
    nodes.add(link);
    for (Rect run : runs) {
      if (run != widest) {
        nodes.add(new Node(place, CLASS_NAME, run, FLAGS | Nodes.UNSEEN));
      }
    }
  }

  /** The unbroken stretches of these characters, each on one line, as far as they can be seen. */
  private static List<Rect> runs(Parcelable[] places, Rect frame) {
    List<Rect> runs = new ArrayList<>();
    Rect run = null;
    for (Parcelable place : places) {
      // A character that is off the screen has no place.
      Rect box = place instanceof RectF ? Bounds.clipped(rounded((RectF) place), frame) : null;
      if (box == null || box.isEmpty()) {
        continue;
      }
      if (run != null && adjoins(run, box)) {
        run.left = Math.min(run.left, box.left);
        run.right = Math.max(run.right, box.right);
      } else {
        run = box;
        runs.add(run);
      }
    }
    return runs;
  }

  /** On either side, since text may run from right to left. Rounding can leave a pixel between. */
  private static boolean adjoins(Rect run, Rect box) {
    int middle = (box.top + box.bottom) / 2;
    return run.top <= middle
        && middle < run.bottom
        && box.left <= run.right + 1
        && run.left <= box.right + 1;
  }

  private static Rect rounded(RectF box) {
    return new Rect(
        Math.round(box.left), Math.round(box.top), Math.round(box.right), Math.round(box.bottom));
  }
}
