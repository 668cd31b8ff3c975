package android.graphics;

import java.util.Objects;

public final class Rect {
  public int left;
  public int top;
  public int right;
  public int bottom;

  public Rect() {}

  public Rect(int left, int top, int right, int bottom) {
    this.left = left;
    this.top = top;
    this.right = right;
    this.bottom = bottom;
  }

  public void set(Rect other) {
    left = other.left;
    top = other.top;
    right = other.right;
    bottom = other.bottom;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Rect rect
        && left == rect.left
        && top == rect.top
        && right == rect.right
        && bottom == rect.bottom;
  }

  @Override
  public int hashCode() {
    return Objects.hash(left, top, right, bottom);
  }

  public int width() {
    return right - left;
  }

  public int height() {
    return bottom - top;
  }

  public boolean isEmpty() {
    return left >= right || top >= bottom;
  }

  public boolean intersect(int otherLeft, int otherTop, int otherRight, int otherBottom) {
    Rect common =
        new Rect(
            Math.max(left, otherLeft),
            Math.max(top, otherTop),
            Math.min(right, otherRight),
            Math.min(bottom, otherBottom));
    if (!common.isEmpty()) {
      set(common);
    }
    return !common.isEmpty();
  }
}
