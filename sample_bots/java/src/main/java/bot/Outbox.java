package bot;

import io.grpc.stub.StreamObserver;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import upcard.v1.Answer;
import upcard.v1.PlayRequest;

/** Gathers quick answers into one message. Its timer sends them even during a slow move. */
final class Outbox {
  private static final int HOLD_MS = 2;

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final PlayRequest.Builder waiting = PlayRequest.newBuilder();
  private final StreamObserver<PlayRequest> requests;

  Outbox(StreamObserver<PlayRequest> requests) {
    this.requests = requests;
  }

  synchronized void add(Answer answer) {
    if (waiting.getAnswersCount() == 0) timer.schedule(this::flush, HOLD_MS, TimeUnit.MILLISECONDS);
    waiting.addAnswers(answer);
  }

  synchronized void flush() {
    if (waiting.getAnswersCount() == 0) return;
    requests.onNext(waiting.build());
    waiting.clear();
  }
}
