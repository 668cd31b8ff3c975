package tapgate.levels;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** The classes of one API level. */
final class Framework implements AutoCloseable {
  final int level;
  private final ZipFile jar;

  Framework(int level) throws IOException {
    this.level = level;
    jar = new ZipFile(System.getProperty("android." + level + ".jar"));
  }

  /** Null if there is none. Android's classes extend the JDK's, so those are looked up too. */
  ClassNode find(String name) {
    ZipEntry entry = jar.getEntry(name + ".class");
    try (InputStream bytes =
        entry == null
            ? ClassLoader.getPlatformClassLoader().getResourceAsStream(name + ".class")
            : jar.getInputStream(entry)) {
      if (bytes == null) {
        return null;
      }
      ClassNode node = new ClassNode();
      new ClassReader(bytes).accept(node, ClassReader.SKIP_CODE);
      return node;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /**
   * The access flags of a member, declared or inherited. A method's descriptor may stop before its
   * return type.
   */
  Optional<Integer> access(String owner, String name, String descriptor) {
    ClassNode node = owner == null ? null : find(owner);
    if (node == null) {
      return Optional.empty();
    }
    Optional<Integer> found =
        node.methods.stream()
            .filter(method -> method.name.equals(name) && method.desc.startsWith(descriptor))
            .map(method -> method.access)
            .findAny()
            .or(() ->
                node.fields.stream()
                    .filter(field -> field.name.equals(name) && field.desc.equals(descriptor))
                    .map(field -> field.access)
                    .findAny());
    if (name.equals("<init>")) {
      return found;
    }
    found = found.or(() -> access(node.superName, name, descriptor));
    for (String parent : node.interfaces) {
      found = found.or(() -> access(parent, name, descriptor));
    }
    return found;
  }

  @Override
  public void close() throws IOException {
    jar.close();
  }
}
