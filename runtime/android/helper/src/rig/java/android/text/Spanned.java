package android.text;

/** No text of the rig has spans. */
public interface Spanned extends CharSequence {
  <T> T[] getSpans(int start, int end, Class<T> type);

  int getSpanStart(Object span);

  int getSpanEnd(Object span);
}
