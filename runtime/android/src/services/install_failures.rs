//! The package manager's reasons for refusing an APK, each with its remedy.

use crate::Error;
use crate::complaint::gist;

/// By code, less `INSTALL_FAILED_` or `INSTALL_PARSE_FAILED_`.
const REASONS: [(&[&str], &str); 23] = [
    (&["ALREADY_EXISTS", "DUPLICATE_PACKAGE"], "The phone has a package of that name. Uninstall it first."),
    (
        &["INVALID_APK", "INVALID_URI", "NOT_APK", "UNEXPECTED_EXCEPTION"],
        "The files are not one whole app. Give an APK, or a base APK with the splits of the same build; unpack \
         an .aab, .apks or .xapk first.",
    ),
    (&["INSUFFICIENT_STORAGE"], "The phone is short of space. Free some."),
    (
        &["UPDATE_INCOMPATIBLE", "INCONSISTENT_CERTIFICATES"],
        "The signing keys differ, between the files or from the installed app. Sign with one key, or uninstall \
         the app, which erases its data.",
    ),
    (
        &["NO_CERTIFICATES", "CERTIFICATE_ENCODING", "BAD_SIGNATURE"],
        "The APK has no valid signature. Sign it with apksigner.",
    ),
    (
        &["VERSION_DOWNGRADE", "WRONG_INSTALLED_VERSION"],
        "The installed version is newer. Raise versionCode, allow a downgrade (debuggable apps only), or \
         uninstall the app, which erases its data.",
    ),
    (&["OLDER_SDK"], "The app needs a newer Android. Lower its minSdk, or use a newer phone."),
    (&["NEWER_SDK"], "The app needs an older Android. Remove its maxSdkVersion."),
    (&["DEPRECATED_SDK_VERSION"], "The app targets an Android too old for this phone. Raise its targetSdk."),
    (
        &["PERMISSION_MODEL_DOWNGRADE", "SANDBOX_VERSION_DOWNGRADE"],
        "The app targets an older Android than the installed one does. Raise its targetSdk, or uninstall it.",
    ),
    (
        &["TEST_ONLY"],
        "The phone refuses test-only builds. Build the APK with Gradle rather than the IDE's Run.",
    ),
    (
        &["USER_RESTRICTED", "ABORTED", "CANCELED_BY_USER"],
        "The phone or its user declined. Unlock it, turn on \"Install via USB\" in Developer options if it is \
         there, and accept the prompt.",
    ),
    (
        &["NO_MATCHING_ABIS", "CPU_ABI_INCOMPATIBLE", "MULTI_ARCH_NOT_MATCH_ALL_NATIVE_ABIS"],
        "The app has no native code for this phone's processor. Build it for that ABI.",
    ),
    (&["MISSING_SPLIT"], "The app comes in several APKs. Give the base and all its splits together."),
    (
        &["VERIFICATION_FAILURE", "VERIFICATION_TIMEOUT"],
        "The phone's app verifier did not pass it. Accept its prompt, or turn off \"Verify apps over USB\" in \
         Developer options.",
    ),
    (
        &[
            "CONFLICTING_PROVIDER",
            "DUPLICATE_PERMISSION",
            "DUPLICATE_PERMISSION_GROUP",
            "BAD_PERMISSION_GROUP",
        ],
        "Another app owns a provider or permission that this one declares. Rename it, or uninstall that app.",
    ),
    (
        &["NO_SHARED_USER", "SHARED_USER_INCOMPATIBLE", "UID_CHANGED", "BAD_SHARED_USER_ID"],
        "The app's user id does not fit what is installed. Check its sharedUserId and key, or uninstall it.",
    ),
    (
        &["MISSING_SHARED_LIBRARY", "MISSING_FEATURE"],
        "The phone lacks a library or feature that the app requires. Make it optional, or use another phone.",
    ),
    (
        &["DEXOPT", "BAD_DEX_METADATA"],
        "The app's code could not be compiled. Rebuild it, and check for free space.",
    ),
    (
        &["CONTAINER_ERROR", "INVALID_INSTALL_LOCATION", "MEDIA_UNAVAILABLE"],
        "The storage that the app asks for cannot be used. Set its installLocation to auto.",
    ),
    (
        &["BAD_MANIFEST", "MANIFEST_MALFORMED", "MANIFEST_EMPTY", "BAD_PACKAGE_NAME"],
        "The app's manifest is not valid. Correct what Android names, and rebuild.",
    ),
    (
        &["RESOURCES_ARSC_COMPRESSED"],
        "Its resources.arsc must be stored uncompressed and aligned. Run zipalign.",
    ),
    (
        &["INTERNAL_ERROR", "PACKAGE_CHANGED", "REPLACE_COULDNT_DELETE", "SESSION_INVALID"],
        "Android's installer failed. Try again, after restarting the phone if need be.",
    ),
];

pub(super) fn explain(report: &str) -> Error {
    let mut words = report.split(|character: char| !character.is_ascii_uppercase() && character != '_');
    let code = words.find_map(|word| Some(word.strip_prefix("INSTALL_")?.split_once("FAILED_")?.1));
    // Making a session fails with an exception in place of a code.
    let is_full =
        ["not enough space", "Failed to allocate", "ENOSPC"].iter().any(|words| report.contains(words));
    let code = code.or(is_full.then_some("INSUFFICIENT_STORAGE")).unwrap_or_default();
    let reason = REASONS.iter().find(|(codes, _)| codes.contains(&code));
    let reason = reason.map_or("The phone's log may say more, under PackageManager.", |(_, reason)| reason);
    Error::failed(format!("The app was not installed ({}). {reason}", gist(report)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_androids_words_and_adds_the_remedy() {
        for (report, remedy) in [
            ("Failure [INSTALL_FAILED_OLDER_SDK: Requires 35]", "minSdk"),
            ("Failure [INSTALL_PARSE_FAILED_NO_CERTIFICATES]", "apksigner"),
            ("java.io.IOException: Requested internal only, but not enough space", "Free some"),
            ("Failure [INSTALL_FAILED_SOMETHING_NEW]", "log may say more"),
        ] {
            let message = explain(report).message;
            assert!(message.contains(report) && message.contains(remedy), "{message}");
        }
    }
}
