package android.content.pm;

public record ApplicationInfo(String label) {}
