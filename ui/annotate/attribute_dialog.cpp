#include "ui/annotate/attribute_dialog.h"

#include "ui/widgets/controls.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QSpinBox>
#include <QTableWidget>

namespace headroom::ui {
namespace {

using AttributeValue = Attributes::mapped_type;

QString spelled(const AttributeValue& value)
{
    return toQString(std::visit([](const auto& own) { return std::format("{}", own); }, value));
}

/// Text is a number or a truth value only if it would be spelled the same again, so "007" is text.
AttributeValue attributeFrom(const QString& text)
{
    for (const AttributeValue& value :
         {AttributeValue(true), AttributeValue(false), AttributeValue(text.toDouble())}) {
        if (spelled(value) == text && std::isfinite(text.toDouble()))
            return value;
    }
    return text.toStdString();
}

std::set<std::string> attributeNamesOf(const Dataset& dataset, ClassId id)
{
    std::set<std::string> names;
    for (const Image& image : dataset.images) {
        for (const Annotation& object : image.annotations) {
            for (const auto& [name, value] : object.attributes) {
                if (object.classId == id)
                    names.insert(name);
            }
        }
    }
    return names;
}

int shownTrackOf(const Annotation& object)
{
    return static_cast<int>(
        std::clamp<std::int64_t>(object.trackId.value_or(-1), -1, std::numeric_limits<int>::max()));
}

} // namespace

AttributeDialog::AttributeDialog(ImageEditor& editor, QWidget* parent)
    : QDialog(parent),
      m_editor(editor),
      m_shown(editor.selectedObjects().at(0)),
      m_crowd(new QCheckBox(tr("A crowd of many objects"))),
      m_difficult(new QCheckBox(tr("Difficult, so that missing it costs nothing"))),
      m_track(new QSpinBox),
      m_table(new QTableWidget(0, 2))
{
    setWindowTitle(tr("Attributes"));
    setAttribute(Qt::WA_DeleteOnClose);
    m_crowd->setChecked(m_shown.crowd);
    m_difficult->setChecked(m_shown.difficult);
    m_track->setRange(-1, std::numeric_limits<int>::max());
    m_track->setSpecialValueText(tr("none"));
    m_track->setValue(shownTrackOf(m_shown));
    m_table->setHorizontalHeaderLabels({tr("Attribute"), tr("Value")});
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    m_table->verticalHeader()->hide();
    m_table->setEditTriggers(QAbstractItemView::AllEditTriggers);
    for (const std::string& name : attributeNamesOf(editor.dataset(), m_shown.classId))
        addRow(toQString(name), m_shown.attributes.contains(name)
                                    ? spelled(m_shown.attributes.at(name))
                                    : QString());
    addRow({}, {});

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    setLayout(column(
        {m_crowd, m_difficult, row({plainLabel(tr("Track id")), m_track, {}}), m_table,
         quietLabel(tr("Type a new attribute into the last row. An empty value removes one.")),
         buttons}));
    layout()->setContentsMargins(14, 14, 14, 12);
    connect(buttons, &QDialogButtonBox::accepted, this, &AttributeDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_table, &QTableWidget::cellChanged, this, [this] {
        if (!textAt(m_table->rowCount() - 1, 0).isEmpty())
            addRow({}, {});
    });
}

void AttributeDialog::addRow(const QString& name, const QString& value)
{
    const int line = m_table->rowCount();
    m_table->insertRow(line);
    m_table->setItem(line, 0, new QTableWidgetItem(name));
    m_table->setItem(line, 1, new QTableWidgetItem(value));
}

QString AttributeDialog::textAt(int row, int column) const
{
    const QTableWidgetItem* item = m_table->item(row, column);
    return item ? item->text() : QString();
}

void AttributeDialog::accept()
{
    std::map<std::string, QString> typed;
    for (const auto& [name, value] : m_shown.attributes)
        typed[name] = {};
    for (int line = 0; line < m_table->rowCount(); ++line)
        typed[textAt(line, 0).toStdString()] = textAt(line, 1);
    std::erase_if(typed, [this](const auto& entry) {
        const auto old = m_shown.attributes.find(entry.first);
        return entry.first.empty() ||
               entry.second == (old == m_shown.attributes.end() ? QString() : spelled(old->second));
    });

    std::vector<Annotation> objects = m_editor.selectedObjects();
    for (Annotation& object : objects) {
        if (m_crowd->isChecked() != m_shown.crowd)
            object.crowd = m_crowd->isChecked();
        if (m_difficult->isChecked() != m_shown.difficult)
            object.difficult = m_difficult->isChecked();
        if (m_track->value() != shownTrackOf(m_shown))
            object.trackId =
                m_track->value() < 0 ? std::nullopt : std::optional<std::int64_t>(m_track->value());
        for (const auto& [name, text] : typed) {
            if (text.isEmpty())
                object.attributes.erase(name);
            else
                object.attributes[name] = attributeFrom(text);
        }
    }
    m_editor.updateObjects(tr("Edit attributes"), objects);
    QDialog::accept();
}

} // namespace headroom::ui

#include "moc_attribute_dialog.cpp"
