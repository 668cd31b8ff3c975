package tapgate.phone;

import org.junit.runner.RunWith;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.ConscryptMode;
import org.robolectric.annotation.GraphicsMode;
import org.robolectric.annotation.LooperMode;

/** The base of whatever runs on the phone, once at each level. See docs/test-phone.md. */
@RunWith(PhoneRunner.class)
@Config(
    sdk = {24, 29, 34, 37},
    qualifiers = "w360dp-h800dp-xxhdpi")
@LooperMode(LooperMode.Mode.INSTRUMENTATION_TEST)
@GraphicsMode(GraphicsMode.Mode.NATIVE)
@ConscryptMode(ConscryptMode.Mode.OFF)
public abstract class OnPhone {
  protected final Phone phone = Phone.booted();

  protected OnPhone() {}
}
