//! The apps of the attached phones, for the owner.

use futures::future::join_all;
use serde::{Deserialize, Serialize};
use tapgate_home::{DeviceId, Error, Result};

use crate::choosing::Wanted;
use crate::fleet::Phones;
use crate::handles::Reader;
use crate::lease::Lease;

#[derive(Serialize, Deserialize)]
pub struct InstalledApp {
    #[serde(skip)]
    pub device: DeviceId,
    pub package: String,
    /// As the launcher shows it. Only the helper can tell.
    pub label: Option<String>,
    pub has_icon: bool,
}

impl Phones {
    /// Those of every phone that is ready, and why the other phones gave none.
    pub async fn installed_apps(&self) -> (Vec<InstalledApp>, Vec<Error>) {
        let reports = match self.list().await {
            Ok(reports) => reports,
            Err(error) => return (Vec::new(), vec![error]),
        };
        let listings = reports.into_iter().map(|report| async move {
            match report.id.filter(|_| report.remedy.is_none()) {
                Some(id) => self.apps_of(DeviceId(id)).await,
                None => Err(Error::unreachable(format!("{} is {}.", report.serial, report.state))),
            }
        });
        let (mut apps, mut failures) = (Vec::new(), Vec::new());
        for listing in join_all(listings).await {
            match listing {
                Ok(listed) => apps.extend(listed),
                Err(error) => failures.push(error),
            }
        }
        (apps, failures)
    }

    async fn apps_of(&self, device: DeviceId) -> Result<Vec<InstalledApp>> {
        let phone = Reader::new(self.link(Some(&Wanted::Id(device.clone()))).await?, Lease::default());
        let apps = phone.labelled_apps().await?.into_iter().map(|(app, label)| InstalledApp {
            device: device.clone(),
            has_icon: app.launcher_activity.is_some(),
            package: app.package,
            label,
        });
        Ok(apps.collect())
    }
}

impl Reader {
    /// Each app, with its label if it has an icon and the driver can tell.
    pub async fn labelled_apps(&self) -> Result<Vec<(tapgate_android::App, Option<String>)>> {
        let apps = self.apps().await?;
        let launchable = apps.iter().filter(|app| app.launcher_activity.is_some());
        let launchable: Vec<String> = launchable.map(|app| app.package.clone()).collect();
        let mut labels = self.app_labels(&launchable).await?.into_iter();
        let labelled = apps.into_iter().map(|app| {
            let label = app.launcher_activity.as_ref().and_then(|_| labels.next().flatten());
            (app, label)
        });
        Ok(labelled.collect())
    }
}
