#include "ui/shell/welcome_page.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/controls.h"

#include <QAction>
#include <QCommandLinkButton>
#include <QLabel>
#include <QVBoxLayout>

namespace headroom::ui {

WelcomePage::WelcomePage(const QList<QAction*>& actions, const std::vector<Path>& recent,
                         QWidget* parent)
    : QWidget(parent)
{
    auto* logo = new QLabel;
    logo->setPixmap(QIcon(":/icons/headroom.svg").pixmap(72));

    auto* stack = new QVBoxLayout(this);
    stack->addStretch(2);
    stack->addWidget(logo, 0, Qt::AlignHCenter);
    stack->addWidget(headingLabel(tr("Headroom"), 2.2), 0, Qt::AlignHCenter);
    stack->addWidget(quietLabel(tr("Train an object detector on your own images.")), 0,
                     Qt::AlignHCenter);
    stack->addSpacing(20);
    for (QAction* action : actions) {
        auto* button = new QCommandLinkButton(action->iconText(), action->statusTip());
        button->setObjectName(action->objectName());
        button->setFixedWidth(digitsWidth(70));
        button->setIcon(action->icon());
        button->setIconSize({28, 28});
        connect(button, &QCommandLinkButton::clicked, action, &QAction::trigger);
        connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
        stack->addWidget(button, 0, Qt::AlignHCenter);
    }
    QBoxLayout* projects = row({{}});
    for (const Path& project : std::span(recent).first(std::min<std::size_t>(recent.size(), 4))) {
        const QString name = fontMetrics().elidedText(pathToQString(project.filename()),
                                                      Qt::ElideMiddle, digitsWidth(20));
        QPushButton* reopen = button("recent", QString(name).replace('&', "&&"), this,
                                     [this, project] { emit projectChosen(project); });
        reopen->setToolTip(pathToQString(project));
        projects->addWidget(reopen);
    }
    if (!recent.empty())
        projects->insertWidget(1, quietLabel(tr("Recent:")));
    projects->addStretch(1);
    stack->addLayout(projects);
    stack->addSpacing(12);
    stack->addWidget(quietLabel(tr("Or drop images, a dataset or a project onto this window.")), 0,
                     Qt::AlignHCenter);
    stack->addStretch(3);
}

} // namespace headroom::ui

#include "moc_welcome_page.cpp"
