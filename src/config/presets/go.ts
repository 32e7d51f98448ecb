import { withAnyArguments, type Preset } from './preset.js';

export const go: Preset = {
  name: 'go',
  summary: 'build, test, vet, lint and format Go',
  runsProjectCode: true,
  markers: ['go.mod', 'go.work'],
  registries: ['proxy.golang.org', 'sum.golang.org'],
  commands:
    withAnyArguments(`go build, go test, go vet, go fmt, go list, go doc, go version, go mod tidy, go mod download,
    go mod verify, go mod graph, go mod why, go tool cover, gofmt, goimports, gofumpt, golangci-lint run,
    golangci-lint fmt, staticcheck, govulncheck`),
  examples: {
    approves: [
      'go test -race -run TestPush ./...',
      'CGO_ENABLED=0 go build -o bin/app ./cmd/deploy',
      'gofmt -s -w .',
      'go mod tidy',
    ],
    asks: [
      'go test -exec ./x ./...',
      'go build --toolexec=./x',
      'go vet -vettool=./x',
      'GOFLAGS=-exec=./x go test',
      'go build -o ~/bin/app',
      'go install ./...',
      'go env -w GOPROXY=x',
    ],
  },
};
