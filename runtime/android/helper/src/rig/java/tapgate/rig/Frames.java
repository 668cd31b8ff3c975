package tapgate.rig;

import android.graphics.Rect;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import javax.imageio.ImageIO;
import javax.imageio.stream.MemoryCacheImageInputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** The rig's pictures. Each method pays the modelled cost of one frame. */
public final class Frames {
  private Frames() {}

  /** The whole screen, scaled and encoded by the rig. */
  public static void writeWhole(int longest, int quality, OutputStream jpeg) throws IOException {
    try (InputStream frame = open(longest, quality)) {
      jpeg.write(frame.readAllBytes());
    }
  }

  /** A part of the screen, which the rig cannot cut. ImageIO encodes it at its default quality. */
  public static void writePart(Rect part, int width, int height, OutputStream jpeg)
      throws IOException {
    BufferedImage screen;
    try (InputStream frame = open(0, 100)) {
      screen = ImageIO.read(new MemoryCacheImageInputStream(frame));
    }
    BufferedImage picture = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
    Graphics2D canvas = picture.createGraphics();
    canvas.setRenderingHint(
        RenderingHints.KEY_INTERPOLATION, RenderingHints.VALUE_INTERPOLATION_BILINEAR);
    canvas.drawImage(
        screen, 0, 0, width, height, part.left, part.top, part.right, part.bottom, null);
    canvas.dispose();
    try (MemoryCacheImageOutputStream stream = new MemoryCacheImageOutputStream(jpeg)) {
      ImageIO.write(picture, "jpeg", stream);
    }
  }

  private static InputStream open(int longest, int quality) throws IOException {
    String request =
        "{\"op\":\"frame\",\"form\":\"jpeg\",\"longest\":"
            + longest
            + ",\"quality\":"
            + quality
            + "}";
    return new FileInputStream(Control.ask(request).string("path"));
  }
}
