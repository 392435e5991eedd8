version: v2
clean: true
plugins:
  - local: [go, run, google.golang.org/protobuf/cmd/protoc-gen-go]
    out: azulv1
    opt: module=example.com/azul-arena/clients/go/azulv1
  - local: [go, run, google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2]
    out: azulv1
    opt: module=example.com/azul-arena/clients/go/azulv1
