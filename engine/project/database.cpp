#include "engine/project/database.h"

#include "engine/core/overloaded.h"
#include "engine/core/qt_strings.h"

#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QUuid>
#include <QVariant>

#include <array>

namespace headroom {
namespace {

Error errorFrom(const QSqlError& error, const Path& file)
{
    constexpr int constraint = 19;
    constexpr int busy = 5;
    constexpr int corrupt = 11;
    constexpr int full = 13;
    constexpr int cannotOpen = 14;
    constexpr int notADatabase = 26;
    const std::string detail = " (" + error.databaseText().toStdString() + ")";
    // Extended result codes keep the primary one in their low byte.
    switch (error.nativeErrorCode().toInt() % 256) {
    case busy:
        return failure("another program is writing to this project", file, "try again shortly");
    case constraint:
        return {Error::Kind::Conflict,
                "this change violates a constraint of the project's database" + detail, file};
    case full:
        return {Error::Kind::DiskFull, "cannot write to this project" + detail, file,
                "free some space on its disk"};
    case cannotOpen:
        return badInput("cannot open this project" + detail, file, "check its permissions");
    case corrupt:
    case notADatabase:
        return damagedStore(file, error.databaseText().toStdString());
    default:
        return failure("cannot use this project" + detail, file);
    }
}

QVariant toVariant(const Statement::Value& value)
{
    return std::visit(Overloaded{[](std::int64_t number) { return QVariant(qint64{number}); },
                                 [](double number) { return QVariant(number); },
                                 [](const std::string& text) { return QVariant(toQString(text)); }},
                      value);
}

/// Qt binds by name much faster than by position, for which it formats a name at every call.
const QString& placeholderAt(std::size_t position)
{
    static const auto names = [] {
        std::array<QString, 32> all;
        for (int number = 0; QString& name : all)
            name = ":p" + QString::number(number++);
        return all;
    }();
    return names.at(position);
}

QString withNamedPlaceholders(const std::string& sql)
{
    QStringList parts = toQString(sql).split('?');
    for (qsizetype index = 1; index < parts.size(); ++index)
        parts[index].prepend(placeholderAt(static_cast<std::size_t>(index - 1)));
    return parts.join(QString());
}

QSqlDatabase connectionNamed(const std::string& name)
{
    return QSqlDatabase::database(toQString(name), false);
}

} // namespace

Error damagedStore(const Path& file, const std::string& detail)
{
    return badInput(
        "this project's database is damaged (" + detail + ")", file,
        "restore the latest automatic copy of its labels, if it has one (headroom restore)");
}

Statement::Statement(std::unique_ptr<QSqlQuery> query, Path file)
    : m_query(std::move(query)), m_file(std::move(file))
{
}

Statement::Statement(Statement&& other) noexcept = default;
Statement::~Statement() = default;

void Statement::run(std::initializer_list<Value> values)
{
    for (std::size_t position = 0; const Value& value : values)
        m_query->bindValue(placeholderAt(position++), toVariant(value));
    if (!m_query->exec())
        throw errorFrom(m_query->lastError(), m_file);
}

std::int64_t Statement::insertedId() const
{
    return m_query->lastInsertId().toLongLong();
}

bool Statement::next()
{
    if (m_query->next())
        return true;
    if (m_query->lastError().isValid())
        throw errorFrom(m_query->lastError(), m_file);
    return false;
}

std::int64_t Statement::integer(int column) const
{
    return m_query->value(column).toLongLong();
}

double Statement::real(int column) const
{
    return m_query->value(column).toDouble();
}

std::string Statement::text(int column) const
{
    return m_query->value(column).toString().toStdString();
}

Database::Database(Path file)
    : m_file(std::move(file)), m_connection(QUuid::createUuid().toString().toStdString())
{
    QSqlDatabase connection = QSqlDatabase::addDatabase("QSQLITE", toQString(m_connection));
    connection.setDatabaseName(pathToQString(m_file));
    connection.setConnectOptions("QSQLITE_BUSY_TIMEOUT=30000");
    try {
        if (!connection.open())
            throw errorFrom(connection.lastError(), m_file);
        // The rollback journal stays: a write-ahead log does not work on network shares.
        run("PRAGMA synchronous = EXTRA");
        run("PRAGMA foreign_keys = ON");
        // Up to 64 MiB, so that a large import does not write its indexes over and over.
        run("PRAGMA cache_size = -65536");
    } catch (const Error&) {
        connection = {};
        QSqlDatabase::removeDatabase(toQString(m_connection));
        throw;
    }
}

Database::~Database()
{
    QSqlDatabase::removeDatabase(toQString(m_connection));
}

Statement Database::prepare(const std::string& sql)
{
    auto query = std::make_unique<QSqlQuery>(connectionNamed(m_connection));
    query->setForwardOnly(true);
    if (!query->prepare(withNamedPlaceholders(sql)))
        throw errorFrom(query->lastError(), m_file);
    return {std::move(query), m_file};
}

Statement Database::run(const std::string& sql)
{
    Statement statement = prepare(sql);
    statement.run();
    return statement;
}

std::int64_t Database::integer(const std::string& sql)
{
    Statement rows = run(sql);
    return rows.next() ? rows.integer(0) : 0;
}

void Database::transact(const std::string& begin, const std::function<void()>& body)
{
    run(begin);
    try {
        body();
        run("COMMIT");
    } catch (...) {
        connectionNamed(m_connection).rollback();
        throw;
    }
}

} // namespace headroom
