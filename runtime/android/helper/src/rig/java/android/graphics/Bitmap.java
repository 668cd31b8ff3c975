package android.graphics;

import android.os.Build;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import tapgate.rig.Frames;

/** Holds no pixels: it notes what was done to it, and asks the rig when it is encoded. */
public final class Bitmap {
  public enum Config {
    ARGB_8888,
    HARDWARE
  }

  public enum CompressFormat {
    JPEG
  }

  private final int width;
  private final int height;
  private final Config config;

  /** The part of the screen that it shows, or null for all. */
  private final Rect part;

  private boolean recycled;

  private Bitmap(int width, int height, Config config, Rect part) {
    this.width = width;
    this.height = height;
    this.config = config;
    this.part = part;
  }

  public static Bitmap ofScreen(int width, int height) {
    Config config = Build.VERSION.SDK_INT >= 28 ? Config.HARDWARE : Config.ARGB_8888;
    return new Bitmap(width, height, config, null);
  }

  /** Crops a bitmap that has not been scaled. */
  public static Bitmap createBitmap(Bitmap source, int x, int y, int width, int height) {
    return source.derive(width, height, source.config, new Rect(x, y, x + width, y + height));
  }

  public static Bitmap createScaledBitmap(Bitmap source, int width, int height, boolean filter) {
    return source.derive(width, height, source.config, source.part);
  }

  public Bitmap copy(Config copyConfig, boolean mutable) {
    return derive(width, height, copyConfig, part);
  }

  public int getWidth() {
    return width;
  }

  public int getHeight() {
    return height;
  }

  public Config getConfig() {
    return config;
  }

  public void recycle() {
    recycled = true;
  }

  public boolean compress(CompressFormat format, int quality, OutputStream stream) {
    checkNotRecycled();
    if (quality < 0 || quality > 100) {
      throw new IllegalArgumentException("quality must be 0..100");
    }
    try {
      if (part == null) {
        Frames.writeWhole(Math.max(width, height), quality, stream);
      } else {
        Frames.writePart(part, width, height, stream);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return true;
  }

  private Bitmap derive(int newWidth, int newHeight, Config newConfig, Rect newPart) {
    checkNotRecycled();
    return new Bitmap(newWidth, newHeight, newConfig, newPart);
  }

  private void checkNotRecycled() {
    if (recycled) {
      throw new IllegalStateException("Can't use a recycled bitmap");
    }
  }
}
