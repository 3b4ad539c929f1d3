//! What a registry says when it does not do as asked. No address is repeated, since a signed one is a secret.

use std::time::Duration;

use itertools::Itertools;
use oci_client::errors::{OciDistributionError, OciEnvelope, OciError, OciErrorCode};
use reqwest::StatusCode;
use reqwest::blocking::Response;

use crate::base::error::Error;
use crate::net::{Failure, pause};
use crate::oci::descriptor::{Reference, parse, read_document};

pub struct Refusal {
    pub status: StatusCode,
    pub pause: Option<Duration>,
    reasons: Vec<OciError>,
}

impl Refusal {
    pub fn of_response(response: Response) -> Self {
        let (status, pause) = (response.status(), pause(&response));
        Self { status, pause, reasons: reasons(&read_document(response).unwrap_or_default()) }
    }

    /// Fails if the registry gave no answer.
    pub fn of_client(error: OciDistributionError) -> Result<Self, Failure> {
        let (status, reasons) = match error {
            OciDistributionError::UnauthorizedError { .. } => (StatusCode::UNAUTHORIZED, Vec::new()),
            OciDistributionError::ServerError { code, message, .. } => {
                (StatusCode::from_u16(code).unwrap_or(StatusCode::BAD_GATEWAY), reasons(message.as_bytes()))
            }
            // This form has lost its status, for which the specification's codes stand.
            OciDistributionError::RegistryError { envelope: OciEnvelope { errors }, .. } => {
                let status = match errors.first().map(|error| &error.code) {
                    Some(OciErrorCode::Toomanyrequests) => StatusCode::TOO_MANY_REQUESTS,
                    Some(OciErrorCode::Denied) => StatusCode::FORBIDDEN,
                    Some(OciErrorCode::BlobUnknown | OciErrorCode::NameUnknown) => StatusCode::NOT_FOUND,
                    _ => StatusCode::BAD_REQUEST,
                };
                (status, errors)
            }
            OciDistributionError::RequestError(error) => return Err(Failure::of_request(error)),
            OciDistributionError::IoError(error) => return Err(Failure::passing(&error)),
            other => return Err(Error::foreign(&other).into()),
        };
        Ok(Self { status, pause: None, reasons })
    }

    pub fn error(&self, reference: &Reference) -> Error {
        let error = Error::new(format!("the registry answered {} for {reference}", self.status));
        let told = |reason: &OciError| match &reason.detail {
            serde_json::Value::Null => reason.message.escape_debug().to_string(),
            detail => format!("{}: {detail}", reason.message.escape_debug()),
        };
        if self.reasons.is_empty() { error } else { error.because(self.reasons.iter().map(told).join("; ")) }
    }
}

fn reasons(body: &[u8]) -> Vec<OciError> {
    parse::<OciEnvelope>(body).map_or(Vec::new(), |envelope| envelope.errors)
}
