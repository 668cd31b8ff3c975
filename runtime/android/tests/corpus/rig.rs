//! What only a real adbd and a real shell can show: the sync protocol, links, and the recorder's script.

use std::time::Duration;

use tapgate_android::*;

#[tokio::test]
#[ignore = "needs the rig: run this binary under ../shared/rig/rig"]
async fn services_work_on_real_adbd() {
    assert!(std::env::var_os("RIG").is_some(), "outside the rig, the usual adb server is someone's own");
    let transport = Server::new("127.0.0.1:5037".parse().unwrap()).transport("127.0.0.1:6001");
    let identity = transport.identify().await.unwrap();
    let (commands, limit) = (Commands::new(transport.clone(), &identity), Duration::from_secs(60));
    let run =
        async |line: &str| commands.run(&shlex::split(line).unwrap(), 9999, limit).await.unwrap().stdout;

    let (files, path, mut pulled) = (Files::new(transport.clone(), &identity), "new/it's $a,b", Vec::new());
    files.push(&[7; 200_000][..], path, Existing::Keep, drop).await.unwrap();
    files.push(&b"x"[..], path, Existing::Keep, drop).await.unwrap_err();
    files.push(&[7; 200_000][..], &format!("{path}/below"), Existing::Keep, drop).await.unwrap_err();
    assert_eq!(files.pull(path, &mut pulled, drop).await, Ok(200_000));
    assert_eq!(files.list("new").await.unwrap(), [files.stat(path).await.unwrap().unwrap()]);
    assert_eq!(files.list("").await.unwrap().len(), 3);
    assert!(files.digest(path).await.unwrap().len() > 32);
    files.remove(path).await.unwrap();
    run("ln -s /data/local/tmp /sdcard/link").await;
    assert!(files.resolve("link/a/b").await.unwrap_err().message.contains("outside"));

    let (recorder, mut video) = (Recorder::new(transport.clone(), &identity), Vec::new());
    recorder.start(limit).await.unwrap().stop(&mut video, drop).await.unwrap();
    assert!(video.ends_with(b"moov"));
    drop(recorder.start(limit).await.unwrap());
    let cleared = async { while !run("ls /data/local/tmp").await.is_empty() {} };
    tokio::time::timeout(limit / 6, cleared).await.unwrap();

    let packages = Packages::new(transport.clone(), &identity);
    let zip = [&[0; 300_000][..], b"PK\x05\x06", &[0; 18]].concat();
    let apk = || Apk { content: &zip[..], size: zip.len() as u64 };
    packages.install(vec![apk(), apk()], InstallOptions::default(), drop).await.unwrap();
    packages.grant("com.android.chrome", "android.permission.CAMERA").await.unwrap();
    packages.clear("com.android.chrome").await.unwrap();

    let settings = Settings::new(transport.clone(), &identity);
    settings.set_rotation(Rotation::Locked(3)).await.unwrap();
    assert_eq!(settings.rotation().await, Ok(Rotation::Locked(3)));
    Trackball::new(transport.clone(), &identity).roll(1, -1).await.unwrap();
    assert_eq!(Info::new(transport.clone(), &identity).threads(1).await.unwrap()[0].id, 1);
    let logs = Logs::new(transport, &identity);
    assert_eq!(logs.has_crashed("com.google.android.volta", limit).await, Ok(false));
    let query = LogQuery { since: Some(logs.mark().await.unwrap()), budget: 9999 };
    assert_eq!(logs.entries(query, |_| true).await.unwrap().items, []);
}
