package tapgate.helper;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import android.graphics.Bitmap;
import android.graphics.BitmapFactory;
import android.graphics.Color;
import java.io.IOException;
import java.util.List;
import org.junit.Test;
import org.robolectric.annotation.Config;

/** Robolectric has no real graphics at API 24. */
@Config(sdk = {29, 34, 37})
public class PictureTest extends OnForm {
  private static final Object[] WHOLE = {0, 0, 0, 0};

  @Test
  public void aPictureIsScaledToTheNearestPixel() {
    Bitmap picture = check(WHOLE, 101, 57, 101);
    assertTrue(isRed(picture.getPixel(40, 9)));
    assertTrue(Color.green(picture.getPixel(40, 80)) > 200);
  }

  @Test
  public void aPictureIsNeverEnlarged() {
    check(WHOLE, 5000, 360, 640);
  }

  @Test
  public void aCropIsClippedToTheScreen() {
    assertTrue(isRed(check(new Object[] {200, -10, 999, 40}, 80, 80, 20).getPixel(70, 18)));
  }

  @Test
  public void aCropOffTheScreenFails() {
    assertTrue(host.failure(Operations.PICTURE, 400, 0, 500, 9, 100, (byte) 80).contains("crop"));
  }

  @Test
  public void theScreenshotIsFreedOnceEncoded() throws IOException {
    Bitmap screenshot = Bitmap.createBitmap(40, 80, Bitmap.Config.ARGB_8888);
    byte[] body = encode(screenshot);
    assertEquals(5, BitmapFactory.decodeByteArray(body, 12, body.length - 12).getWidth());
    assertTrue(screenshot.isRecycled());
  }

  @Test
  public void aRefusedScreenshotIsAnEmptyPicture() throws IOException {
    assertArrayEquals(new byte[12], encode(null));
  }

  @Test
  public void aScreenshotOfPartOfTheDisplayIsAnEmptyPicture() {
    phone.cropsScreenshots = true;
    Wire.Picture picture = host.ask(Operations.PICTURE, WHOLE, 100, (byte) 80).picture();
    assertEquals(
        List.of(0, 0, 0), List.of(picture.width(), picture.height(), picture.jpeg().length));
  }

  private static byte[] encode(Bitmap screenshot) throws IOException {
    Encoder body = new Encoder();
    new Picture(request(Operations.PICTURE, WHOLE, 10, (byte) 80)).encode(screenshot, body);
    return body.toByteArray();
  }

  private Bitmap check(Object[] crop, int longest, int width, int height) {
    Wire.Picture picture = host.ask(Operations.PICTURE, crop, longest, (byte) 80).picture();
    Bitmap decoded = BitmapFactory.decodeByteArray(picture.jpeg(), 0, picture.jpeg().length);
    assertEquals(List.of(width, height), List.of(picture.width(), picture.height()));
    assertEquals(List.of(width, height), List.of(decoded.getWidth(), decoded.getHeight()));
    return decoded;
  }

  private static boolean isRed(int color) {
    return Color.red(color) > 200 && Color.green(color) < 60;
  }
}
