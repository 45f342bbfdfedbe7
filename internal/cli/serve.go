package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/internal/explore/web"
)

func newServeCommand() *cobra.Command {
	var listen, index string
	cmd := &cobra.Command{
		Use:   "serve DIR",
		Short: "Browse and search an output folder in a web browser",
		Long: `Serve runs a small web application on an output folder until Ctrl-C: its sites,
boards, threads, posts and links, the search, and the report. It has no login,
so it listens on this machine alone unless --listen says otherwise.`,
		Example: "  threadmill serve out",
		Args:    oneOutputFolder,
		RunE:    func(cmd *cobra.Command, args []string) error { return serve(cmd, args[0], listen, index) },
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8080", "the `ADDRESS` to listen on; port 0 picks a free one")
	addIndexFlag(cmd, &index)
	return cmd
}

func serve(cmd *cobra.Command, dir, listen, index string) error {
	address, err := net.ResolveTCPAddr("tcp", listen)
	if err != nil {
		return usageErrorf("--listen needs a host and a port, such as 127.0.0.1:8080: %v", err)
	}
	app, err := web.New(dir, web.Options{IndexDir: index, LoopbackOnly: address.IP.IsLoopback()})
	if err != nil {
		return err
	}
	defer app.Close()
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("%w (--listen chooses another address)", err)
	}
	if !address.IP.IsLoopback() {
		fmt.Fprintln(cmd.ErrOrStderr(), "Anyone who can reach this address can read the whole folder.")
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Serving %s at http://%s/ (Ctrl-C stops it)\n", dir, listener.Addr())

	server := &http.Server{Handler: app, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(cmd.Context(), func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil // Ctrl-C is how a server is meant to end
}
