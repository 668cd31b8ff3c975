package tapgate.apps;

import android.graphics.Rect;
import android.view.View;
import android.view.ViewGroup;
import android.widget.TextView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** A hierarchy as text, for whoever has to explain a missed touch. */
final class ViewListing {
  private ViewListing() {}

  static String of(View root, Map<View, String> clickable) {
    StringBuilder listing = new StringBuilder();
    append(listing, root, clickable, "");
    return listing.toString();
  }

  private static void append(
      StringBuilder listing, View view, Map<View, String> clickable, String indent) {
    listing.append(indent).append(String.join(" ", facts(view, clickable.get(view)))).append('\n');
    if (view instanceof ViewGroup group) {
      for (int index = 0; index < group.getChildCount(); index++) {
        append(listing, group.getChildAt(index), clickable, indent + "  ");
      }
    }
  }

  private static List<String> facts(View view, String name) {
    List<String> facts = new ArrayList<>();
    facts.add(view.getClass().getSimpleName());
    facts.add(App.bounds(view).toShortString());
    if (name != null) {
      facts.add("clickable \"" + name + "\"");
    } else if (view instanceof TextView caption) {
      facts.add("\"" + caption.getText() + "\"");
    }
    BiConsumer<Boolean, String> note =
        (holds, fact) -> {
          if (holds) {
            facts.add(fact);
          }
        };
    note.accept(!view.isEnabled(), "disabled");
    note.accept(view.getAlpha() == 0, "alpha=0");
    note.accept(view.getVisibility() != View.VISIBLE, "INVISIBLE");
    note.accept(view.getZ() != 0, "z=" + view.getZ());
    note.accept(
        view.getTranslationX() != 0 || view.getTranslationY() != 0,
        "translation=" + view.getTranslationX() + "," + view.getTranslationY());
    if (view instanceof ViewGroup group) {
      Rect padding =
          new Rect(
              group.getPaddingLeft(),
              group.getPaddingTop(),
              group.getPaddingRight(),
              group.getPaddingBottom());
      note.accept(
          !padding.equals(new Rect()),
          "padding=" + padding.toShortString() + " clipToPadding=" + group.getClipToPadding());
      note.accept(!group.getClipChildren(), "clipChildren=false");
      note.accept(
          group.getScrollX() != 0 || group.getScrollY() != 0,
          "scroll=" + group.getScrollX() + "," + group.getScrollY());
    }
    return facts;
  }
}
