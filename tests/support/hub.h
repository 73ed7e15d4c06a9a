#pragma once

#include <QTcpServer>
#include <QTcpSocket>
#include <atomic>
#include <future>

#include "core/io/files/files.h"

namespace tapcut::test {

/// Stands in for huggingface.co, on this machine, for as long as it lives.
class Hub {
public:
    struct Reply {
        Bytes body;
        int status = 200;
        int64_t claimed = -1;  ///< The length that it announces, if not the body's.
        bool stalls = false;   ///< After the body it waits for the client to go.
    };

    /// `answer` gets the name of the file that is asked for, on another thread.
    explicit Hub(const std::function<Reply(const std::string&)>& answer) {
        std::promise<int> port;
        std::future<int> listening = port.get_future();
        served_ = std::async(std::launch::async, [this, answer, port = std::move(port)]() mutable {
            QTcpServer server;
            server.listen(QHostAddress::LocalHost);
            port.set_value(server.serverPort());
            while (!stopping_) {
                if (server.waitForNewConnection(10)) serve(*server.nextPendingConnection(), answer);
            }
        });
        qputenv("HF_ENDPOINT", text("http://127.0.0.1:", listening.get()).c_str());
    }
    ~Hub() {
        stopping_ = true;
        qunsetenv("HF_ENDPOINT");
    }
    Hub(const Hub&) = delete;
    Hub& operator=(const Hub&) = delete;

    int requests() const { return requests_; }

private:
    void serve(QTcpSocket& socket, const std::function<Reply(const std::string&)>& answer) {
        QByteArray request;
        while (!request.contains("\r\n\r\n") && socket.waitForReadyRead()) request += socket.readAll();
        ++requests_;
        const Reply reply = answer(Path(request.split(' ').value(1).toStdString()).filename());
        socket.write(text("HTTP/1.1 ", reply.status, " X\r\nConnection: close\r\nContent-Length: ",
                          reply.claimed < 0 ? std::ssize(reply.body) : reply.claimed, "\r\n\r\n")
                         .c_str());
        socket.write(reply.body.data(), std::ssize(reply.body));
        while (socket.bytesToWrite() > 0 && socket.waitForBytesWritten()) {
        }
        while (reply.stalls && !stopping_ && socket.state() == QAbstractSocket::ConnectedState)
            socket.waitForDisconnected(10);
        socket.close();
    }

    std::atomic<bool> stopping_ = false;
    std::atomic<int> requests_ = 0;
    std::future<void> served_;
};

/// Sets an environment variable for as long as it lives. An empty value unsets it.
class Variable {
public:
    Variable(const char* name, const std::string& value) : name_(name), before_(qgetenv(name)) {
        set(value.c_str());
    }
    ~Variable() { set(before_); }
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;

private:
    void set(const QByteArray& value) const { value.isEmpty() ? qunsetenv(name_) : qputenv(name_, value); }

    const char* name_;
    QByteArray before_;
};

}  // namespace tapcut::test
