//! A connection that sends a whole request in one write, as gRPC for Go does.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
};

use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, BufWriter, ReadBuf};
use tonic::transport::Uri;
use tower::Service;

/// A connector for [`Endpoint::connect_with_connector`](tonic::transport::Endpoint::connect_with_connector).
///
/// hyper flushes a request's headers, body and end one by one, from tasks of their own, and each write wakes both
/// processes. Those wake-ups cost more than all else in a small call.
pub fn batching<S, F>(
    dial: impl Fn() -> F + Send + 'static,
) -> impl Service<Uri, Response = TokioIo<Batched<S>>, Error = io::Error, Future: Send> + Send + 'static
where
    S: AsyncWrite,
    F: Future<Output = io::Result<S>> + Send + 'static,
{
    tower::service_fn(move |_| {
        let dialled = dial();
        async {
            Ok(TokioIo::new(Batched {
                stream: BufWriter::with_capacity(64 << 10, dialled.await?),
                is_growing: false,
            }))
        }
    })
}

/// A stream whose flush waits until the other tasks have had a turn and added nothing.
pub struct Batched<S> {
    stream: BufWriter<S>,
    is_growing: bool,
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Batched<S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let written = ready!(Pin::new(&mut self.stream).poll_write(context, bytes));
        self.is_growing = true;
        Poll::Ready(written)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        if std::mem::take(&mut self.is_growing) && !self.stream.buffer().is_empty() {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncRead for Batched<S> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}
