#include "engine/weights/hub.h"

#include "engine/core/qt_strings.h"
#include "engine/core/version.h"
#include "engine/system/file_lock.h"
#include "engine/system/files.h"
#include "engine/system/platform.h"
#include "engine/system/write_error.h"
#include "engine/text/text.h"

#include <QDeadlineTimer>
#include <QEventLoop>
#include <QNetworkAccessManager>
#include <QNetworkProxyFactory>
#include <QNetworkReply>
#include <QRegularExpression>
#include <QSslConfiguration>
#include <QThread>
#include <QTimer>

#include <format>
#include <fstream>

namespace headroom {
namespace {

using namespace std::chrono_literals;

constexpr int maxRedirects = 10;
/// The hub counts requests in windows of this length.
constexpr std::chrono::seconds longestWait = 5min;

struct Outcome {
    std::string error; ///< Empty on success.
    bool worthRetrying = false;
    std::chrono::seconds wait{0}; ///< What the server asks for before another request.
};

QNetworkRequest requestFrom(const QUrl& url, Bytes offset)
{
    QNetworkRequest request(url);
    request.setHeader(QNetworkRequest::UserAgentHeader, toQString("headroom/" + productVersion()));
    request.setRawHeader("Accept-Encoding", "identity");
    request.setTransferTimeout(60s);
    if (offset > 0)
        request.setRawHeader("Range", QByteArray::fromStdString(std::format("bytes={}-", offset)));
    if (const QString bundle = qEnvironmentVariable("SSL_CERT_FILE"); !bundle.isEmpty()) {
        QSslConfiguration tls = request.sslConfiguration();
        tls.addCaCertificates(bundle);
        request.setSslConfiguration(tls);
    }
    return request;
}

int statusOf(const QNetworkReply& reply)
{
    return reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
}

/// The hub says `RateLimit: "resolvers";r=0;t=SECONDS`, and other servers `Retry-After: SECONDS`.
std::chrono::seconds waitAskedFor(const QNetworkReply& reply)
{
    const QString untilReset = QRegularExpression(R"(;\s*t=(\d+))")
                                   .match(QString::fromLatin1(reply.rawHeader("RateLimit")))
                                   .captured(1);
    const std::chrono::seconds wait(std::max(statusOf(reply) == 429 ? untilReset.toLongLong() : 0,
                                             reply.rawHeader("Retry-After").toLongLong()));
    return std::clamp(wait, 0s, longestWait);
}

Outcome outcomeOf(const QNetworkReply& reply)
{
    if (const int status = statusOf(reply); status >= 400)
        return {std::format("the server answered {}", status), status == 429 || status >= 500,
                waitAskedFor(reply)};
    if (reply.error() == QNetworkReply::NoError)
        return {};
    const bool unreachable = reply.error() == QNetworkReply::HostNotFoundError ||
                             reply.error() == QNetworkReply::ConnectionRefusedError;
    if (unreachable)
        return {"there is no network connection to " + reply.url().host().toStdString(), false};
    return {reply.errorString().toStdString(),
            reply.error() != QNetworkReply::SslHandshakeFailedError};
}

Bytes sizeOf(const Path& part)
{
    return static_cast<Bytes>(fs::file_size(part));
}

/// One request, which appends to `part` whatever arrives.
Outcome transfer(const QUrl& url, const HubFile& file, const Path& part, const Monitor& monitor)
{
    std::ofstream output(part, std::ios::binary | std::ios::app);
    if (!output)
        throw cannotWrite(part);
    Bytes size = sizeOf(part);
    QNetworkAccessManager network;
    const std::unique_ptr<QNetworkReply> reply(network.get(requestFrom(url, size)));
    QEventLoop loop;
    QTimer tick;
    QObject::connect(&tick, &QTimer::timeout, &loop, &QEventLoop::quit);
    QObject::connect(reply.get(), &QNetworkReply::readyRead, &loop, &QEventLoop::quit);
    QObject::connect(reply.get(), &QNetworkReply::finished, &loop, &QEventLoop::quit);
    tick.start(100ms);

    for (bool started = false; !reply->isFinished();) {
        loop.exec();
        monitor.advance({"Downloading " + file.repository, size, file.bytes});
        const int status = statusOf(*reply);
        if ((status != 200 && status != 206) || !reply->isOpen())
            continue;
        // A 200 means that the server ignored the range and sends everything.
        if (!std::exchange(started, true) && status == 200 && std::exchange(size, 0) > 0)
            output = std::ofstream(part, std::ios::binary);
        const QByteArray bytes = reply->readAll();
        if (!output.write(bytes.data(), bytes.size()).flush())
            throw cannotWrite(part);
        size += bytes.size();
        if (size > file.bytes)
            return {};
    }
    Outcome outcome = outcomeOf(*reply);
    if (outcome.error.empty() && size < file.bytes)
        return {"the connection ended early", true};
    return outcome;
}

Error unavailable(const HubFile& file, const std::string& why)
{
    return {Error::Kind::Offline, std::format("cannot download {} ({})", file.repository, why)};
}

/// Waits before the next attempt, or throws if there is to be none.
void backOff(const Hub& hub, const HubFile& file, const Outcome& outcome, int attempts,
             const Monitor& monitor)
{
    if (!outcome.worthRetrying || attempts == hub.attemptsWithoutProgress)
        throw unavailable(file, outcome.error);
    if (outcome.wait > 0s)
        monitor.notice(std::format("The server is busy, so the download of {} continues in {}.",
                                   file.repository,
                                   formatDuration(static_cast<double>(outcome.wait.count()))));
    for (const QDeadlineTimer wait(outcome.wait + hub.firstRetryDelay * (1 << (attempts - 1)));
         !wait.hasExpired(); QThread::sleep(10ms))
        monitor.advance({"Waiting to try the download again"});
}

void download(const Hub& hub, const HubFile& file, const Path& part, const Monitor& monitor)
{
    QNetworkProxyFactory::setUseSystemConfiguration(true);
    Bytes furthest = fs::exists(part) ? sizeOf(part) : 0;
    for (int attempts = 1; furthest < file.bytes; ++attempts) {
        const Outcome outcome = transfer(toQString(hub.urlOf(file)), file, part, monitor);
        if (outcome.error.empty())
            return;
        if (sizeOf(part) > furthest) {
            furthest = sizeOf(part);
            attempts = 1;
        }
        backOff(hub, file, outcome, attempts, monitor);
    }
}

bool isIntact(const Path& path, const HubFile& file)
{
    return fs::exists(path) && sha256OfFile(path) == file.sha256;
}

/// The answer to a HEAD request, whose redirect is not followed.
std::unique_ptr<QNetworkReply> lookUp(QNetworkAccessManager& network, const QUrl& url,
                                      const Hub& hub, const HubFile& file, const Monitor& monitor)
{
    network.setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
    for (int attempts = 1;; ++attempts) {
        std::unique_ptr<QNetworkReply> reply(network.head(requestFrom(url, 0)));
        for (QEventLoop loop; !reply->isFinished(); loop.exec()) {
            monitor.advance({"Looking up " + file.repository});
            QTimer::singleShot(20ms, &loop, &QEventLoop::quit);
        }
        const Outcome outcome = outcomeOf(*reply);
        if (outcome.error.empty())
            return reply;
        backOff(hub, file, outcome, attempts, monitor);
    }
}

/// The hub has these in the answer that redirects to the content, and a mirror in the usual
/// headers. A renamed repository first redirects to its new name, without them.
HubFile announced(const Hub& hub, HubFile file, const Monitor& monitor)
{
    QNetworkProxyFactory::setUseSystemConfiguration(true);
    QNetworkAccessManager network;
    auto reply = lookUp(network, toQString(hub.urlOf(file)), hub, file, monitor);
    for (int redirects = 0; statusOf(*reply) / 100 == 3 && !reply->hasRawHeader("X-Linked-Etag");
         ++redirects) {
        const QUrl next = reply->url().resolved(QUrl::fromEncoded(reply->rawHeader("Location")));
        if (redirects == maxRedirects)
            throw unavailable(file, "the server redirects too many times");
        if (next.scheme() != "https" && next.scheme() != reply->url().scheme())
            throw unavailable(file, "the server redirects to a less secure address");
        reply = lookUp(network, next, hub, file, monitor);
    }

    const bool linked = reply->hasRawHeader("X-Linked-Etag");
    file.sha256 =
        QRegularExpression("[0-9a-f]{64}")
            .match(QString::fromLatin1(reply->rawHeader(linked ? "X-Linked-Etag" : "ETag")))
            .captured()
            .toStdString();
    file.bytes = reply->rawHeader(linked ? "X-Linked-Size" : "Content-Length").toLongLong();
    if (file.sha256.empty() || file.bytes <= 0)
        throw unavailable(file, "the server does not report the file's size and SHA-256");
    return file;
}

/// Where the hash is kept of a file that came without one.
Path pinOf(Path target)
{
    return target += ".sha256";
}

bool matchesItsPin(const Path& target)
{
    return fs::exists(pinOf(target)) &&
           isIntact(target, {.sha256 = std::string(trimmed(peekText(pinOf(target))))});
}

} // namespace

Hub Hub::fromEnvironment()
{
    const QString mirror = qEnvironmentVariable("HF_ENDPOINT");
    const QString switchedOff = qEnvironmentVariable("HF_HUB_OFFLINE").toLower();
    return {.endpoint = mirror.isEmpty() ? "https://huggingface.co" : mirror.toStdString(),
            .folder = cacheFolder() / "weights",
            .offline = QStringList{"1", "on", "true", "yes"}.contains(switchedOff)};
}

std::string Hub::urlOf(const HubFile& file) const
{
    return std::format("{}{}{}/resolve/{}/{}", endpoint, endpoint.ends_with('/') ? "" : "/",
                       file.repository, file.revision, file.name);
}

Path Hub::pathOf(const HubFile& file) const
{
    return absolutePath(folder / file.repository / file.name);
}

Path Hub::fetch(const HubFile& file, const Monitor& monitor) const
{
    Path target = pathOf(file);
    if (file.sha256.empty() ? matchesItsPin(target) : isIntact(target, file))
        return target;
    if (offline)
        throw unavailable(file, "HF_HUB_OFFLINE forbids using the network");

    createFolder(target.parent_path());
    if (file.sha256.empty()) {
        const HubFile pinned = announced(*this, file, monitor);
        writeFile(pinOf(target), pinned.sha256);
        return fetch(pinned, monitor);
    }

    std::optional<FileLock> lock;
    while (!(lock = FileLock::acquire(Path(target) += ".lock", 200ms)))
        monitor.advance({"Waiting for another download of " + file.repository});
    if (isIntact(target, file))
        return target;

    // The part that was there may be what is damaged, so a resumed download gets a second try.
    const Path part = Path(target) += ".part";
    for (int tries = fs::exists(part) ? 2 : 1; tries > 0; --tries) {
        download(*this, file, part, monitor);
        if (isIntact(part, file)) {
            replaceFile(part, target);
            return target;
        }
        removeFile(part);
    }
    throw unavailable(file, "the downloaded file has the wrong SHA-256");
}

} // namespace headroom
