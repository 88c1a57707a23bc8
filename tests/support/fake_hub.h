#pragma once

#include <QTcpServer>

#include <functional>

namespace headroom::test {

/// An HTTP server on the loopback interface that gives scripted answers, one per request.
class FakeHub {
public:
    /// From the first byte that was asked for to the whole response.
    using Answer = std::function<QByteArray(qsizetype offset)>;

    explicit FakeHub(QList<Answer> script);

    std::string endpoint() const;
    /// Each request's path, followed by " from N" if it asked for a range.
    const QStringList& requests() const { return m_requests; }

    /// Honours ranges, and hangs up after `limit` bytes of the body if that is given.
    static Answer serve(const QByteArray& content, qsizetype limit = -1);
    static Answer serveIgnoringRange(const QByteArray& content);
    static Answer status(int code, const QByteArray& headers = {});

private:
    void answer(QTcpSocket& socket);

    QList<Answer> m_script;
    QStringList m_requests;
    QTcpServer m_server;
};

} // namespace headroom::test
