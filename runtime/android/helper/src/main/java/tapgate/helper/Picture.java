package tapgate.helper;

import android.graphics.Bitmap;
import android.graphics.Rect;
import android.os.Build;

/** Crops, scales and encodes one screenshot. */
final class Picture {
  private final Rect crop;
  private final long longestSide;
  private final int quality;

  /** The latest stage. Each is about 10 MB outside the heap, so none waits for the collector. */
  private Bitmap bitmap;

  Picture(Request request) {
    crop = request.readRect();
    longestSide = request.readUnsignedInt();
    quality = request.readByte();
  }

  /** Writes the width, the height and the JPEG, and recycles the screenshot, which may be null. */
  void encode(Bitmap screenshot, Encoder reply) {
    if (screenshot == null) {
      reply.putInt(0);
      reply.putInt(0);
      reply.putInt(0);
      return;
    }
    bitmap = screenshot;
    try {
      // Otherwise every stage would fetch its pixels from the GPU and send the result back.
      if (Build.VERSION.SDK_INT >= 26 && Api26.isHardware(bitmap)) {
        advance(bitmap.copy(Bitmap.Config.ARGB_8888, false));
      }
      crop();
      shrink();
      reply.putInt(bitmap.getWidth());
      reply.putInt(bitmap.getHeight());
      int lengthPlace = reply.reserveInt();
      if (!bitmap.compress(Bitmap.CompressFormat.JPEG, quality, reply)) {
        throw new IllegalStateException("Android could not encode the picture");
      }
      reply.setLength(lengthPlace);
    } finally {
      bitmap.recycle();
    }
  }

  private void crop() {
    if ((crop.left | crop.top | crop.right | crop.bottom) == 0) {
      return;
    }
    if (crop.isEmpty() || !crop.intersect(0, 0, bitmap.getWidth(), bitmap.getHeight())) {
      throw new IllegalArgumentException("the crop holds no part of the screen");
    }
    advance(Bitmap.createBitmap(bitmap, crop.left, crop.top, crop.width(), crop.height()));
  }

  private void shrink() {
    int longest = Math.max(bitmap.getWidth(), bitmap.getHeight());
    if (longestSide == 0 || longestSide >= longest) {
      return;
    }
    int width = shrunk(bitmap.getWidth(), longest);
    int height = shrunk(bitmap.getHeight(), longest);
    // The filter blends only neighbours, so a step of more than half would lose thin strokes.
    while (bitmap.getWidth() > 2 * width && bitmap.getHeight() > 2 * height) {
      resize(bitmap.getWidth() / 2, bitmap.getHeight() / 2);
    }
    resize(width, height);
  }

  private int shrunk(int side, int longest) {
    return (int) Math.max(1, (side * longestSide + longest / 2) / longest);
  }

  private void resize(int width, int height) {
    advance(Bitmap.createScaledBitmap(bitmap, width, height, true));
  }

  private void advance(Bitmap next) {
    if (next == null) {
      throw new IllegalStateException("Android could not copy the picture");
    }
    // Android hands back the same bitmap when there was nothing to do.
    if (next != bitmap) {
      bitmap.recycle();
      bitmap = next;
    }
  }
}
