package tapgate.phone;

import static net.bytebuddy.matcher.ElementMatchers.isDeclaredBy;
import static net.bytebuddy.matcher.ElementMatchers.not;

import android.os.IInterface;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.implementation.InvocationHandlerAdapter;
import org.robolectric.shadows.ShadowServiceManager;
import org.robolectric.util.ReflectionHelpers;

/** Makes and takes calls by name, since Android's hidden signatures differ at every level. */
public final class Calls {
  /** Null stands for the return type's zero, or an empty list. */
  interface Answers {
    Object answer(String method, Arguments arguments) throws Exception;
  }

  record Arguments(List<Object> values) {
    <T> List<T> all(Class<T> type) {
      return values.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** Null if there is none. */
    <T> T first(Class<T> type) {
      return all(type).stream().findFirst().orElse(null);
    }
  }

  private Calls() {}

  /** An instance of an interface or an abstract class. */
  static <T> T implement(Class<T> type, Answers answers) {
    InvocationHandler handler =
        (instance, method, values) -> {
          HelperProcess.endThreadIfDead();
          Phone.booted().link(method.getName());
          Arguments arguments = new Arguments(values == null ? List.of() : Arrays.asList(values));
          Object answer = answers.answer(method.getName(), arguments);
          return answer == null ? nothing(method.getReturnType()) : answer;
        };
    if (type.isInterface()) {
      return type.cast(
          Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
    return ReflectionHelpers.newInstance(
        new ByteBuddy()
            .subclass(type)
            .method(not(isDeclaredBy(Object.class)))
            .intercept(InvocationHandlerAdapter.of(handler).withoutMethodCache())
            .make()
            .load(type.getClassLoader())
            .getLoaded());
  }

  static Class<?> load(String name) {
    return ReflectionHelpers.loadClass(Calls.class.getClassLoader(), name);
  }

  static <T extends IInterface> void addService(String name, Class<T> type, Answers answers) {
    ShadowServiceManager.addBinderService(name, type, implement(type, answers));
  }

  /** Calls the method that has this name and this many parameters. */
  public static Object call(Object target, String name, Object... arguments) {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
          return invoke(method, target, arguments);
        }
      }
    }
    throw new IllegalArgumentException(target.getClass() + " has no such " + name);
  }

  private static Object nothing(Class<?> type) {
    return type == List.class
        ? new ArrayList<>()
        : ReflectionHelpers.defaultValueForType(type.getName());
  }

  private static Object invoke(Method method, Object target, Object[] arguments) {
    try {
      method.setAccessible(true);
      return method.invoke(target, arguments);
    } catch (InvocationTargetException failure) {
      throw new IllegalStateException(failure.getCause());
    } catch (IllegalAccessException failure) {
      throw new IllegalStateException(failure);
    }
  }
}
