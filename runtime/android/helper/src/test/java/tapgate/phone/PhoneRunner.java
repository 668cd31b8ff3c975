package tapgate.phone;

import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.InitializationError;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.android.AndroidSdkShadowMatcher;
import org.robolectric.interceptors.AndroidInterceptors;
import org.robolectric.internal.AndroidSandbox;
import org.robolectric.internal.SandboxTestRunner;
import org.robolectric.internal.bytecode.ClassHandler;
import org.robolectric.internal.bytecode.Interceptor;
import org.robolectric.internal.bytecode.Sandbox;
import org.robolectric.internal.bytecode.ShadowInfo;
import org.robolectric.internal.bytecode.ShadowMap;
import org.robolectric.internal.bytecode.ShadowWrangler;
import org.robolectric.pluginapi.MethodHandleDecorator;
import tapgate.phone.shadows.Shadows;

/** Robolectric as a phone needs it: few shadows, the real time, and no reset between tests. */
public final class PhoneRunner extends RobolectricTestRunner {
  private static final Set<Sandbox> SET_UP = Collections.newSetFromMap(new WeakHashMap<>());

  public PhoneRunner(Class<?> tests) throws InitializationError {
    super(tests);
  }

  @Override
  protected Class<?>[] getExtraShadows(FrameworkMethod method) {
    return Shadows.at(((RobolectricFrameworkMethod) method).getSdk().getApiLevel());
  }

  @Override
  protected ClassHandler createClassHandler(
      ShadowMap shadows, Sandbox sandbox, List<MethodHandleDecorator> decorators) {
    AndroidSdkShadowMatcher matcher =
        new AndroidSdkShadowMatcher(((AndroidSandbox) sandbox).getSdk().getApiLevel()) {
          @Override
          public boolean matches(ShadowInfo shadow) {
            return !Shadows.runsUnshadowed(shadow.shadowedClassName) && super.matches(shadow);
          }
        };
    return new ShadowWrangler(shadows, matcher, getInterceptors(), decorators);
  }

  @Override
  protected Collection<Interceptor> findInterceptors() {
    return super.findInterceptors().stream()
        .filter(each -> !(each instanceof AndroidInterceptors.SystemTimeInterceptor))
        .toList();
  }

  @Override
  protected void beforeTest(Sandbox sandbox, FrameworkMethod method, Method inSandbox)
      throws Throwable {
    if (SET_UP.add(sandbox)) {
      super.beforeTest(sandbox, method, inSandbox);
    }
  }

  @Override
  protected void afterTest(FrameworkMethod method, Method inSandbox) {
    // The phone stays on for the next test.
  }

  @Override
  protected void finallyAfterTest(FrameworkMethod method) {
    // As above.
  }

  /** Robolectric's own expects each test to have been set up. */
  @Override
  protected SandboxTestRunner.HelperTestRunner getHelperTestRunner(Class<?> tests)
      throws InitializationError {
    return new SandboxTestRunner.HelperTestRunner(tests);
  }
}
