//! An SPDX 2.3 list of what an image holds.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::base::digest::Digest;
use crate::spec::lock::{Archive, Base};

const UNKNOWN: &str = "NOASSERTION";

pub fn document(name: &str, archives: &BTreeSet<&Archive>, base: Option<&Base>, created: &str) -> String {
    let mut packages = archives.iter().map(|archive| package(archive)).chain(base.map(image)).collect_vec();
    for (number, package) in packages.iter_mut().enumerate() {
        package["SPDXID"] = format!("SPDXRef-{number}").into();
        package["downloadLocation"] = UNKNOWN.into();
        package["filesAnalyzed"] = false.into();
    }
    let declared = packages.iter().filter_map(|package| package["licenseDeclared"].as_str());
    let own_licences =
        declared.flat_map(|text| text.split([' ', '(', ')'])).filter(|id| id.starts_with("LicenseRef-"));
    let own_licence = |id| json!({"licenseId": id, "name": UNKNOWN, "extractedText": "See share/licenses."});
    let mut document = json!({
        "spdxVersion": "SPDX-2.3",
        "dataLicense": "CC0-1.0",
        "SPDXID": "SPDXRef-DOCUMENT",
        "name": name,
        "documentNamespace": format!("urn:cuclang:{}", Digest::of(&(archives, base, created))),
        "creationInfo": {"created": created, "creators": [concat!("Tool: cuclang-", env!("CARGO_PKG_VERSION"))]},
        "documentDescribes": packages.iter().map(|package| &package["SPDXID"]).collect_vec(),
        "hasExtractedLicensingInfos": own_licences.unique().map(own_licence).collect_vec(),
        "packages": packages,
    });
    document.sort_all_objects();
    format!("{document:#}\n")
}

fn package(archive: &Archive) -> Value {
    let stated = archive.license.as_deref().unwrap_or(UNKNOWN);
    let Archive { name, version, source, sha256, .. } = archive;
    let purl = match source.is_conda() {
        true => format!("pkg:conda/{name}@{version}?channel={source}"),
        false => format!("pkg:generic/{name}@{version}?checksum=sha256:{sha256}"),
    };
    json!({
        "name": name,
        "versionInfo": version,
        "packageFileName": archive.file,
        "checksums": [{"algorithm": "SHA256", "checksumValue": sha256}],
        "licenseDeclared": if spdx::Expression::parse(stated).is_ok() { stated } else { UNKNOWN },
        "licenseComments": format!("The package states: {stated}"),
        "externalRefs": [{"referenceCategory": "PACKAGE-MANAGER", "referenceType": "purl", "referenceLocator": purl}],
    })
}

fn image(base: &Base) -> Value {
    json!({
        "name": base.image,
        "primaryPackagePurpose": "CONTAINER",
        "checksums": [{"algorithm": "SHA256", "checksumValue": base.digest.0}],
    })
}
