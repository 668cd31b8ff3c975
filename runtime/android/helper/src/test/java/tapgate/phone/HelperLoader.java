package tapgate.phone;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Loads the helper's classes afresh, and links their calls on the process to {@link ProcessCalls}.
 * Shadows cannot do that: most of those calls are the JDK's, and the rest must differ by caller.
 */
final class HelperLoader extends ClassLoader {
  private static final String CALLS = Type.getInternalName(ProcessCalls.class);

  private static final Set<String> METHODS =
      Set.of(
          "android/app/ActivityThread.systemMain",
          "android/os/Looper.getMainLooper",
          "android/os/Looper.prepareMainLooper",
          "android/system/Os.dup",
          "android/system/Os.dup2",
          "java/lang/Runtime.halt",
          "java/lang/Thread.setDefaultUncaughtExceptionHandler");

  private static final Map<String, String> STREAMS =
      Map.of(
          "java/io/FileInputStream", Type.getInternalName(ProcessCalls.Stdin.class),
          "java/io/FileOutputStream", Type.getInternalName(ProcessCalls.Stdout.class));

  HelperLoader() {
    super(HelperLoader.class.getClassLoader());
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (!name.startsWith("tapgate.helper.")) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
      byte[] linked = link(new ClassReader(file));
      return defineClass(name, linked, 0, linked.length);
    } catch (IOException failure) {
      throw new ClassNotFoundException(name, failure);
    }
  }

  private static byte[] link(ClassReader reader) {
    ClassNode type = new ClassNode();
    reader.accept(type, 0);
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        AbstractInsnNode linked = link(instruction);
        if (linked != instruction) {
          method.instructions.set(instruction, linked);
        }
      }
    }
    ClassWriter writer = new ClassWriter(0);
    type.accept(writer);
    return writer.toByteArray();
  }

  private static AbstractInsnNode link(AbstractInsnNode instruction) {
    return switch (instruction) {
      case TypeInsnNode type when STREAMS.containsKey(type.desc) ->
          new TypeInsnNode(type.getOpcode(), STREAMS.get(type.desc));
      case MethodInsnNode call when STREAMS.containsKey(call.owner) && call.name.equals("<init>") ->
          new MethodInsnNode(call.getOpcode(), STREAMS.get(call.owner), call.name, call.desc);
      case MethodInsnNode call when METHODS.contains(call.owner + "." + call.name) -> {
        String receiver = call.getOpcode() == Opcodes.INVOKESTATIC ? "" : "L" + call.owner + ";";
        String descriptor = "(" + receiver + call.desc.substring(1);
        yield new MethodInsnNode(Opcodes.INVOKESTATIC, CALLS, call.name, descriptor);
      }
      case MethodInsnNode call when (call.name + call.desc).equals("printStackTrace()V") ->
          new MethodInsnNode(Opcodes.INVOKESTATIC, CALLS, call.name, "(Ljava/lang/Throwable;)V");
      case FieldInsnNode field when field.owner.equals("java/lang/System") ->
          new MethodInsnNode(Opcodes.INVOKESTATIC, CALLS, field.name, "()" + field.desc);
      default -> instruction;
    };
  }
}
