package android.app;

public final class LoadedApk {}
