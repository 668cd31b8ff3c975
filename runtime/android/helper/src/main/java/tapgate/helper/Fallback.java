package tapgate.helper;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;

/** Lets an optional call fail alone. Vendors change hidden methods, so linkage errors count too. */
final class Fallback {
  private static final Set<String> REPORTED = new HashSet<>();

  private Fallback() {}

  static <T> T attempt(String subject, Callable<T> call, T otherwise) {
    try {
      return call.call();
    } catch (Exception | LinkageError failure) {
      report(subject, failure);
      return otherwise;
    }
  }

  /** Once for each subject, since the same call will fail the same way on every request. */
  static synchronized void report(String subject, Throwable failure) {
    if (REPORTED.add(subject)) {
      System.err.println(subject + ": " + failure);
    }
  }
}
