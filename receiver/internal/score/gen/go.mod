module github.com/marginrx/marginrx/receiver/internal/score/gen

go 1.26.0
