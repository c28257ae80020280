"""What was sent after the newest packet that is known to have arrived, and how much more may follow it.

When acks are overdue, either the link to the peer has stalled or the link back has. In the first case, all that is
sent waits in a queue and holds up fresh state afterwards. In the second it arrives, and a pause would freeze the
game for nothing. The sender cannot tell which, so it sends a trickle that thins out as the silence goes on.

One small packet without an answer is no sign of either, since any link loses some. So on a quiet link the wait is
counted from the send after it.

If acks do come, but answer only a small part of what is overdue, the link is crawling and has a *backlog*. Then next
to nothing is sent until it has drained.
"""

SLACK_S = 0.07
SLACK_SHARE = 0.25
"""Acks are overdue this long, and this share of a round trip, after they usually come."""
QUIET_S = 0.05
"""A link is quiet if this long passes between two sends."""
SMALL_BYTES = 400
"""Less than a sender that is being held back puts in a packet."""
LONGEST_USUAL_S = 0.3
STEADY_WITHIN_S = 0.04
STEADY_FOR_S = 0.15
STEADY_SAMPLES = 6
"""Round trips that agree so well are the length of the path. Those of a stall differ as their packets' ages do."""
STALL_S = 0.15
"""A longer silence is a stall. The acks that it held up get as long again to come in."""
BACKLOG_S = 0.3
CRAWL_RATIO = 1.5
"""A link crawls if the acks after a stall leave this many times as much unanswered as they answer."""
TRICKLE_SHARE = 0.15
"""Of the mean rate of what is unanswered. So a hundred times the wait doubles the queue."""
TRICKLE_BYTES_S = 1400.0
TRICKLE_S = 1.5
"""The trickle is at least that rate for this much silence, and then fades."""
LEAST_SHARE = 0.04
"""It never fades below this share of the rate before, which is about one tick's state in a second."""
DRIP_BYTES_S = 500.0
UNLIMITED = float("inf")


class Unanswered:
    def __init__(self, now: float) -> None:
        self.size_bytes = 0
        self.timely_bytes = 0
        """The size when it last was not overdue."""
        self.since = self.sent_at = self.answered_at = self.stall_ended_at = now
        self.usual_rtt_s = self.steady_rtt_s = self.steady_since = 0.0
        self.steady_samples = 0
        self.usual_silence_s = 0.0
        """Longer for a peer with slow frames, or when acks get lost."""
        self.stall_s = 0.0
        """The length of the last one."""
        self.answered_bytes = 0
        """Since it ended."""

    def patience_s(self) -> float:
        return self.usual_rtt_s * (1 + SLACK_SHARE) + self.usual_silence_s + SLACK_S

    def is_lone(self) -> bool:
        """Whether it is little, and was sent at one moment, so that a single loss explains the silence."""
        return self.sent_at <= self.since and self.size_bytes < SMALL_BYTES

    def on_sent(self, size_bytes: int, now: float) -> None:
        if not self.size_bytes:
            self.since = now
        elif size_bytes and self.is_lone():
            self.since = max(self.since, now - QUIET_S)
        if size_bytes:
            self.sent_at = now
        self.size_bytes += size_bytes
        if now - self.since < self.patience_s():
            self.timely_bytes = self.size_bytes

    def on_sample(self, rtt_s: float, sent_at: float) -> None:
        self.usual_rtt_s = min(self.usual_rtt_s, rtt_s) if self.steady_samples else rtt_s
        if abs(rtt_s - self.steady_rtt_s) > STEADY_WITHIN_S:
            self.steady_rtt_s, self.steady_since, self.steady_samples = rtt_s, sent_at, 0
        self.steady_samples = min(self.steady_samples + 1, STEADY_SAMPLES)
        if self.steady_samples == STEADY_SAMPLES and sent_at - self.steady_since > STEADY_FOR_S:
            self.usual_rtt_s = min(self.steady_rtt_s, rtt_s)

    def on_answer(self, size_bytes: int, since: float, now: float) -> float:
        """Take what an ack has left unanswered. Return the length of the stall that it ends, or 0."""
        silence_s = max(now - max(self.answered_at, self.since + self.usual_rtt_s), 0.0) if self.size_bytes else 0.0
        if now > self.answered_at:
            self.usual_silence_s += (min(silence_s, LONGEST_USUAL_S) - self.usual_silence_s) / 32
        if silence_s > STALL_S:
            self.stall_s, self.stall_ended_at, self.answered_bytes = silence_s, now, 0
        self.answered_bytes += self.size_bytes - size_bytes
        self.size_bytes, self.since, self.answered_at = size_bytes, since, now
        return silence_s if silence_s > STALL_S else 0.0

    def has_backlog(self, now: float) -> bool:
        """Whether the newest ack left more unanswered than a stall explains."""
        late_s = self.answered_at - self.since - self.usual_rtt_s
        if self.answered_at - self.stall_ended_at < STALL_S:
            crawls = now - self.answered_at > STALL_S and self.size_bytes > CRAWL_RATIO * self.answered_bytes
            if not crawls:
                late_s -= self.stall_s
        return late_s > BACKLOG_S

    def limit_bytes_s(self, now: float) -> float:
        waited_s, patience_s = now - self.since, self.patience_s()
        if not self.size_bytes or waited_s < patience_s or self.is_lone():
            return UNLIMITED
        if self.has_backlog(now):
            return DRIP_BYTES_S
        fading = TRICKLE_S / max(min(now - self.answered_at, waited_s), TRICKLE_S)
        least_bytes_s = max(LEAST_SHARE * self.timely_bytes / patience_s, DRIP_BYTES_S)
        return max(TRICKLE_SHARE * self.size_bytes / waited_s, TRICKLE_BYTES_S * fading, least_bytes_s)
