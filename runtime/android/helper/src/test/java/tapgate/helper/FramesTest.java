package tapgate.helper;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import android.os.Build;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.Test;
import org.robolectric.annotation.Config;

/** Keeps the frames that the Rust tests decode true to the helper. See frames/README.md. */
public class FramesTest extends OnForm {
  private static final String STALE = " has changed; if that is meant, run with -Dframes.rewrite";

  @Test
  public void tree() throws IOException {
    change(() -> form.wifi.setChecked(true));
    change(form.password::requestFocus);
    host.ask(Operations.SET_TEXT, "hunter2", 7);
    change(() -> form.toast("Saved"));
    awaitTree("the toast", tree -> !tree.toasts().isEmpty());
    Wire.Answer answer = host.ask(Operations.TREE);
    // How many events Android has sent by now differs from run to run.
    answer.body.putLong(1);
    check("tree-api" + Build.VERSION.SDK_INT, answer);
  }

  @Test
  @Config(sdk = 34)
  public void fields() throws IOException {
    check("field-none", host.ask(Operations.FIELD));
    change(form.search::requestFocus);
    check("field-hint", host.ask(Operations.FIELD));
    host.ask(Operations.SET_TEXT, FieldTest.UNICODE, FieldTest.UNICODE.length());
    check("field-unicode", host.ask(Operations.FIELD));
    change(form.password::requestFocus);
    host.ask(Operations.SET_TEXT, "hunter2", 7);
    check("field-password", host.ask(Operations.FIELD));
  }

  /**
   * The JPEG's bytes depend on the host's fonts and encoder, so only what precedes them is held.
   */
  @Test
  @Config(sdk = 34)
  public void picture() throws IOException {
    Wire.Answer answer = host.ask(Operations.PICTURE, 0, 0, 0, 0, 160, (byte) 80);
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
