package tapgate.judge;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlin.jvm.functions.Function3;
import kotlinx.coroutines.BuildersKt;
import maestro.Maestro;
import maestro.orchestra.Orchestra;
import maestro.orchestra.util.Env;
import maestro.orchestra.yaml.YamlCommandReader;

/** Runs flows as {@code maestro test} does, less its debug files. */
record Runner(int port, String variable) {
  /** The place of {@code onCommandFailed} among the parameters of {@link Orchestra}. */
  private static final int ON_FAILURE = 11;

  private record Outcome(boolean passed, Duration time, String reason) {}

  /** Each flow has the phone that is named after its file. The warm-up loads the JVM's classes. */
  void runAll(Path warmUp, List<Path> flows, int atOnce) throws Exception {
    run(warmUp, "warm-up");
    try (var pool = Executors.newFixedThreadPool(atOnce)) {
      for (var done : pool.invokeAll(flows.stream().map(this::reporting).toList())) {
        done.get();
      }
    }
  }

  private Callable<Outcome> reporting(Path flow) {
    return () -> {
      var name = flow.getFileName().toString().replace(".yaml", "");
      var outcome = run(flow, name);
      Main.answer(
          name, outcome.passed ? "passed" : "failed", outcome.time.toMillis(), outcome.reason);
      return outcome;
    };
  }

  private Outcome run(Path flow, String serial) throws Exception {
    var adb = new Adb(port, serial);
    try (var helper = new Helper(adb)) {
      var phone = new PhoneDriver(adb, helper);
      var began = System.nanoTime();
      var pair = variable.split("=", 2);
      var env =
          Env.INSTANCE.withDefaultEnvVars(Map.of(pair[0], pair[1]), flow.toFile(), serial, null);
      var commands = Env.INSTANCE.withEnv(YamlCommandReader.INSTANCE.readCommands(flow), env);
      var failure = new AtomicReference<Throwable>();
      var orchestra = orchestra(new Maestro(phone.asDriver()), failure);
      var passed = false;
      try {
        Orchestra.FlowResult result =
            BuildersKt.runBlocking(
                EmptyCoroutineContext.INSTANCE, (_, next) -> orchestra.runFlow(commands, next));
        passed = result.getSuccess();
      } catch (Exception error) {
        failure.set(error);
      }
      var time = Duration.ofNanos(System.nanoTime() - began).minus(phone.overcharge());
      return new Outcome(passed, time, passed ? "" : String.valueOf(failure.get()));
    }
  }

  /** Java reaches Kotlin's default arguments through a hidden constructor, with a mask of them. */
  private static Orchestra orchestra(Maestro maestro, AtomicReference<Throwable> failure)
      throws ReflectiveOperationException {
    var constructors = Arrays.stream(Orchestra.class.getConstructors());
    var constructor = constructors.filter(found -> found.isSynthetic()).findAny().orElseThrow();
    var arguments =
        Arrays.stream(constructor.getParameterTypes())
            .map(type -> type == long.class ? (Object) 0L : type == boolean.class ? false : null)
            .toArray();
    Function3<Object, Object, Throwable, Orchestra.ErrorResolution> onFailure =
        (_, _, error) -> {
          failure.set(error);
          return Orchestra.ErrorResolution.FAIL;
        };
    arguments[0] = maestro;
    arguments[ON_FAILURE] = onFailure;
    arguments[arguments.length - 2] = ~(1 | 1 << ON_FAILURE);
    return (Orchestra) constructor.newInstance(arguments);
  }
}
