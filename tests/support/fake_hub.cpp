#include "tests/support/fake_hub.h"

#include <QRegularExpression>
#include <QTcpSocket>

#include <format>

namespace headroom::test {
namespace {

QByteArray response(int code, const QByteArray& headers, const QByteArray& body,
                    qsizetype limit = -1)
{
    return "HTTP/1.1 " + QByteArray::number(code) +
           " -\r\nConnection: close\r\nContent-Length: " + QByteArray::number(body.size()) +
           "\r\n" + headers + "\r\n" + body.mid(0, limit);
}

} // namespace

FakeHub::FakeHub(QList<Answer> script) : m_script(std::move(script))
{
    m_server.listen(QHostAddress::LocalHost);
    QObject::connect(&m_server, &QTcpServer::newConnection, &m_server, [this] {
        QTcpSocket* socket = m_server.nextPendingConnection();
        QObject::connect(socket, &QTcpSocket::readyRead, socket,
                         [this, socket] { answer(*socket); });
    });
}

std::string FakeHub::endpoint() const
{
    return std::format("http://127.0.0.1:{}", m_server.serverPort());
}

void FakeHub::answer(QTcpSocket& socket)
{
    if (!socket.peek(socket.bytesAvailable()).endsWith("\r\n\r\n"))
        return;
    const QString request = socket.readAll();
    const QString from = QRegularExpression(R"(bytes=(\d+)-)").match(request).captured(1);
    m_requests << request.section(' ', 1, 1) + (from.isEmpty() ? QString() : " from " + from);
    socket.write(m_script.isEmpty() ? response(404, {}, {})
                                    : m_script.takeFirst()(from.toLongLong()));
    socket.disconnectFromHost();
}

FakeHub::Answer FakeHub::serve(const QByteArray& content, qsizetype limit)
{
    return [=](qsizetype offset) {
        return response(offset > 0 ? 206 : 200, {}, content.mid(offset), limit);
    };
}

FakeHub::Answer FakeHub::serveIgnoringRange(const QByteArray& content)
{
    return [=](qsizetype) { return response(200, {}, content); };
}

FakeHub::Answer FakeHub::status(int code, const QByteArray& headers)
{
    return [=](qsizetype) { return response(code, headers, "not the file"); };
}

} // namespace headroom::test
