//! The conversation with the referee. It needs no editing.

use std::error::Error;
use std::panic::catch_unwind;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::Endpoint;

use crate::pb::referee_service_client::RefereeServiceClient;
use crate::pb::{Answer, DismissalReason, Hello, PlayRequest, Turn};
use crate::strategy::choose;

/// How long a finished answer may wait for others to share its message.
const LINGER: Duration = Duration::from_millis(2);

/// Answers turns until the referee dismisses the bot.
pub async fn play(address: &str, token: String) -> Result<(), Box<dyn Error>> {
    let target = if address.starts_with("unix:") {
        address.to_owned()
    } else {
        format!("http://{address}")
    };
    let channel = Endpoint::from_shared(target)?
        .connect()
        .await
        .map_err(|error| format!("cannot reach the referee at {address}: {error:?}"))?;

    let (requests, outgoing) = unbounded_channel();
    requests.send(PlayRequest {
        hello: Some(Hello {
            token,
            protocol_version: 1,
            max_tables: 1024,
            ..Default::default()
        }),
        ..Default::default()
    })?;
    let mut responses = RefereeServiceClient::new(channel)
        .play(UnboundedReceiverStream::new(outgoing))
        .await?
        .into_inner();

    while let Some(response) = responses.message().await? {
        if let Some(dismissal) = response.dismissal {
            if dismissal.reason() == DismissalReason::Fault {
                eprintln!("dismissed: {}", dismissal.detail);
            }
            break;
        }
        let mut finished = think(response.turns);
        while let Some(answers) = gather(&mut finished).await {
            let panicked = answers.iter().any(|answer| !answer.error.is_empty());
            // If the stream has ended, the next read says why.
            let _ = requests.send(PlayRequest {
                answers,
                ..Default::default()
            });
            if panicked {
                // Sending only queues the report: give the referee time to get it and hang up.
                let hung_up = async { while let Ok(Some(_)) = responses.message().await {} };
                let _ = timeout(Duration::from_secs(1), hung_up).await;
                return Err("the strategy panicked".into());
            }
        }
    }
    Ok(())
}

/// Answers the turns in order on another thread, so that a slow move holds up no sending.
fn think(turns: Vec<Turn>) -> UnboundedReceiver<Answer> {
    let (sender, finished) = unbounded_channel();
    tokio::task::spawn_blocking(move || {
        for turn in turns {
            let answer = answer(&turn);
            let panicked = !answer.error.is_empty();
            if sender.send(answer).is_err() || panicked {
                break;
            }
        }
    });
    finished
}

/// Waits for an answer, and adds those that follow within LINGER. None once all are taken.
async fn gather(finished: &mut UnboundedReceiver<Answer>) -> Option<Vec<Answer>> {
    let mut answers = vec![finished.recv().await?];
    let deadline = Instant::now() + LINGER;
    while let Ok(Some(answer)) = timeout_at(deadline, finished.recv()).await {
        answers.push(answer);
    }
    Some(answers)
}

/// The strategy's move, or the message of its panic.
fn answer(turn: &Turn) -> Answer {
    let mut answer = Answer {
        turn_id: turn.id,
        ..Default::default()
    };
    match catch_unwind(|| choose(turn)) {
        Ok(chosen) => answer.r#move = Some(chosen),
        Err(panic) => {
            let message = (panic.downcast_ref::<String>().map(String::as_str))
                .or_else(|| panic.downcast_ref::<&str>().copied())
                .unwrap_or("no message");
            answer.error = format!("panic: {message:.900}");
        }
    }
    answer
}
