package tapgate.phone.shadows;

import android.graphics.Paint;
import android.text.StaticLayout;
import android.text.TextPaint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.robolectric.annotation.ClassName;
import org.robolectric.annotation.Filter;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowPaint;
import org.robolectric.util.ReflectionHelpers;

/**
 * Text for API 24, where Robolectric has no fonts: it makes each character a pixel wide and never
 * breaks a line. Here every character has the width and the height of an average one in Roboto.
 */
public final class EvenText {
  private static final float WIDTH = 0.5f;
  private static final float ASCENT = -0.93f;
  private static final float DESCENT = 0.25f;

  /** The paragraph that this thread is laying out. */
  private static final ThreadLocal<Paragraph> PARAGRAPH = new ThreadLocal<>();

  private record Paragraph(char[] text, float[] widths, float room) {}

  private EvenText() {}

  @Implements(Paint.class)
  public static class Measures extends ShadowPaint {
    public Measures() {}

    /** Text is measured with a copy of its paint, and Robolectric's copy loses the size. */
    @Filter(order = Filter.Order.AFTER)
    protected void set(Paint source) {
      setTextSize(source.getTextSize());
    }

    @Implementation
    @Override
    protected float measureText(String text) {
      return width(text.length());
    }

    @Implementation
    @Override
    protected float measureText(String text, int start, int end) {
      return width(end - start);
    }

    @Implementation
    @Override
    protected float measureText(CharSequence text, int start, int end) {
      return width(end - start);
    }

    @Implementation
    @Override
    protected float measureText(char[] text, int start, int count) {
      return width(count);
    }

    @Implementation
    protected float getTextRunAdvances(
        char[] text,
        int start,
        int count,
        int from,
        int length,
        boolean rightToLeft,
        float[] widths,
        int first) {
      if (widths != null) {
        Arrays.fill(widths, first, first + count, width(1));
      }
      return width(count);
    }

    @Implementation
    protected float getRunAdvance(
        char[] text, int start, int end, int from, int to, boolean rightToLeft, int offset) {
      return width(offset - start);
    }

    @Implementation
    protected int getFontMetricsInt(Paint.FontMetricsInt metrics) {
      int ascent = Math.round(ASCENT * getTextSize());
      int descent = Math.round(DESCENT * getTextSize());
      if (metrics != null) {
        metrics.top = metrics.ascent = ascent;
        metrics.bottom = metrics.descent = descent;
      }
      return descent - ascent;
    }

    private float width(int characters) {
      return characters * WIDTH * getTextSize();
    }
  }

  @Implements(className = "android.text.StaticLayout$Builder")
  public static class Runs {
    public Runs() {}

    @Implementation
    protected float addStyleRun(TextPaint paint, int start, int end, boolean rightToLeft) {
      float width = WIDTH * paint.getTextSize();
      Arrays.fill(PARAGRAPH.get().widths, start, end, width);
      return width * (end - start);
    }
  }

  @Implements(StaticLayout.class)
  public static class Lines {
    public Lines() {}

    @Implementation
    protected static void nSetupParagraph(
        long builder,
        char[] text,
        int length,
        float firstRoom,
        int firstLines,
        float room,
        int[] tabs,
        int tab,
        int strategy,
        int hyphens) {
      PARAGRAPH.set(new Paragraph(text, new float[length], room));
    }

    @Implementation
    protected static void nGetWidths(long builder, float[] widths) {
      float[] known = PARAGRAPH.get().widths;
      System.arraycopy(known, 0, widths, 0, known.length);
    }

    @Implementation
    protected static int nComputeLineBreaks(
        long builder,
        @ClassName("android.text.StaticLayout$LineBreaks") Object lines,
        int[] oldBreaks,
        float[] oldWidths,
        int[] oldFlags,
        int oldCount) {
      Paragraph paragraph = PARAGRAPH.get();
      List<Integer> ends = new ArrayList<>();
      do {
        ends.add(lineEnd(paragraph, ends.isEmpty() ? 0 : ends.getLast()));
      } while (ends.getLast() < paragraph.widths.length);
      float[] widths = new float[ends.size()];
      for (int line = 0, index = 0; line < widths.length; line++) {
        while (index < ends.get(line)) {
          widths[line] += paragraph.widths[index++];
        }
      }
      ReflectionHelpers.setField(lines, "breaks", ends.stream().mapToInt(end -> end).toArray());
      ReflectionHelpers.setField(lines, "widths", widths);
      ReflectionHelpers.setField(lines, "flags", new int[widths.length]);
      return widths.length;
    }

    /** After the last space that fits, or else after the last character that does. */
    private static int lineEnd(Paragraph paragraph, int start) {
      int afterSpace = start;
      float used = 0;
      for (int index = start; index < paragraph.widths.length; index++) {
        used += paragraph.widths[index];
        if (Character.isWhitespace(paragraph.text[index])) {
          afterSpace = index + 1;
        } else if (used > paragraph.room && index > start) {
          return afterSpace > start ? afterSpace : index;
        }
      }
      return paragraph.widths.length;
    }
  }
}
