// The conversation with the referee. It needs no editing.

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"runtime/debug"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"bot/build/pb"
)

// linger is how long a finished answer may wait for others to share its message.
const linger = 2 * time.Millisecond

// play answers turns until the referee dismisses the bot.
func play(address, token string) error {
	conn, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stream, err := pb.NewRefereeServiceClient(conn).Play(ctx)
	if err != nil {
		return fmt.Errorf("cannot reach the referee at %s: %w", address, err)
	}

	// Send gives io.EOF once the stream has ended, and then the next Recv says why.
	hello := &pb.Hello{Token: token, ProtocolVersion: 1, MaxTables: 1024}
	if err := stream.Send(&pb.PlayRequest{Hello: hello}); err != nil && err != io.EOF {
		return err
	}
	for {
		response, err := stream.Recv()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if dismissal := response.Dismissal; dismissal != nil {
			if dismissal.Reason == pb.DismissalReason_DISMISSAL_REASON_FAULT {
				log.Print("dismissed: ", dismissal.Detail)
			}
			return nil
		}
		finished := think(response.Turns)
		for first := range finished {
			answers := gather(first, finished)
			if err := stream.Send(&pb.PlayRequest{Answers: answers}); err != nil && err != io.EOF {
				return err
			}
			if answers[len(answers)-1].Error != "" {
				// Sending only queues the report: give the referee time to get it and hang up.
				time.AfterFunc(time.Second, cancel)
				for err == nil {
					_, err = stream.Recv()
				}
				return errors.New("the strategy panicked")
			}
		}
	}
}

// think answers the turns in order on another goroutine, so that a slow move holds up no sending.
func think(turns []*pb.Turn) <-chan *pb.Answer {
	finished := make(chan *pb.Answer, len(turns))
	go func() {
		defer close(finished)
		for _, turn := range turns {
			reply := answer(turn)
			finished <- reply
			if reply.Error != "" {
				return
			}
		}
	}()
	return finished
}

// gather returns the first answer and those that follow within linger.
func gather(first *pb.Answer, finished <-chan *pb.Answer) []*pb.Answer {
	answers := []*pb.Answer{first}
	deadline := time.After(linger)
	for {
		select {
		case next, more := <-finished:
			if !more {
				return answers
			}
			answers = append(answers, next)
		case <-deadline:
			return answers
		}
	}
}

// answer holds the strategy's move, or the message of its panic.
func answer(turn *pb.Turn) (reply *pb.Answer) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("panic: %v\n%s", cause, debug.Stack())
			// Going through runes mends invalid UTF-8, which protobuf would refuse to send.
			message := []rune(fmt.Sprint("panic: ", cause))
			reply = &pb.Answer{TurnId: turn.Id, Error: string(message[:min(len(message), 1000)])}
		}
	}()
	return &pb.Answer{TurnId: turn.Id, Move: choose(turn)}
}
