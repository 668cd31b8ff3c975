package tapgate.helper;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import android.os.Build;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/** Keeps the frames that the Rust tests decode true to the helper. See frames/README.md. */
@RunWith(RobolectricTestRunner.class)
public class FramesTest {
  private static final String STALE = " has changed; if that is meant, run with -Dframes.rewrite";

  private final TestPhone phone = new TestPhone();

  @Test
  public void tree() throws IOException {
    phone.form.wifi.setChecked(true);
    phone.form.password.requestFocus();
    phone.ask(Operations.SET_TEXT, "hunter2", 7);
    phone.toast("Saved");
    check("tree-api" + Build.VERSION.SDK_INT, phone.ask(Operations.TREE));
  }

  @Test
  @Config(sdk = 34)
  public void fields() throws IOException {
    check("field-none", phone.ask(Operations.FIELD));
    phone.form.search.requestFocus();
    check("field-hint", phone.ask(Operations.FIELD));
    phone.ask(Operations.SET_TEXT, FieldTest.UNICODE, FieldTest.UNICODE.length());
    check("field-unicode", phone.ask(Operations.FIELD));
    phone.form.password.requestFocus();
    phone.ask(Operations.SET_TEXT, "hunter2", 7);
    check("field-password", phone.ask(Operations.FIELD));
  }

  /**
   * The JPEG's bytes depend on the host's fonts and encoder, so only what precedes them is held.
   */
  @Test
  @Config(sdk = 34)
  public void picture() throws IOException {
    Wire.Answer answer = phone.ask(Operations.PICTURE, 0, 0, 0, 0, 160, (byte) 80);
    assertEquals(
        "picture" + STALE, header(new Wire.Answer(recorded("picture", answer))), header(answer));
  }

  private static List<Object> header(Wire.Answer answer) {
    return List.of(
        answer.id,
        answer.status,
        answer.display(),
        answer.body.getInt(),
        answer.body.getInt(),
        answer.body.getInt() == answer.body.remaining());
  }

  private static void check(String name, Wire.Answer answer) throws IOException {
    assertArrayEquals(name + STALE, recorded(name, answer), answer.frame);
  }

  private static byte[] recorded(String name, Wire.Answer answer) throws IOException {
    Path file = Path.of("frames", name + ".bin");
    if (Boolean.getBoolean("frames.rewrite")) {
      Files.write(file, answer.frame);
    }
    return Files.readAllBytes(file);
  }
}
