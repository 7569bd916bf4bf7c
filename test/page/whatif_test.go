package page

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

func TestWhatIfForm(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	p.visit(incidents(t).URL + "/#/nodes/gpu-1")
	p.activate(`a[href="#/what-if?node=gpu-1"]`)
	p.fill("input[name=taint]", "special:NoShedule-")
	p.press("Enter")
	p.shows("[role=alert]", "NoShedule")

	p.fill("input[name=taint]", " special:NoSchedule-  spare=yes:PreferNoSchedule")
	p.press("Enter")
	p.shows(card("Pending pods that would get past the taints"), "ml/notebook-0 Blocked Has room", "ml/training-1")
	p.is("document.activeElement.name", "taint")
	p.is("location.hash", "#/what-if?node=gpu-1&taint=special%3ANoSchedule-&taint=spare%3Dyes%3APreferNoSchedule")

	p.eval("history.back()")
	p.shows("[role=alert]", "NoShedule")
	p.is(find("input[name=taint]")+".value", "special:NoShedule-")
}

func TestWhatIfTakesCommasAndExplainsABlank(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	p.visit(incidents(t).URL + "/#/what-if?node=gpu-1")
	p.fill("input[name=taint]", "  ")
	p.press("Enter")
	p.shows("[role=alert]", "Name a taint to add")
	p.fill("input[name=node]", "gpu-1, gpu-2")
	p.fill("input[name=taint]", "a:NoSchedule,b=c:NoSchedule, special-")
	p.press("Enter")
	p.shows(".summary", "If you add a:NoSchedule, b=c:NoSchedule and remove special on gpu-1, gpu-2")
}

func TestWhatIfCountsOnlyWhatItCauses(t *testing.T) {
	t.Parallel()
	exporter := serveDump(t, sample.Of(
		sample.Node("dead").Unreachable(ago(time.Minute)), sample.Node("spare"),
		sample.Replicas(120, "web", func(name string) sample.PodBuilder {
			return sample.Pod(name).OwnedBy("Deployment", "web").Admitted().Tolerate("repair").Created(ago(time.Hour)).On("dead")
		}),
		sample.Pod("z-fragile").Admitted().Created(ago(time.Hour)).On("dead"),
		sample.Pod("report").Tolerate(corev1.TaintNodeUnreachable).On("dead").Phase(corev1.PodSucceeded),
	))
	const rest = "Pods for which nothing changes"
	p := newTab(t)
	p.visit(exporter.URL + "/#/what-if?node=dead&taint=harmless:NoSchedule")
	p.shows("main", "Evicted at once 0 Evicted later 0", rest+" 121")
	p.is(count("main :is(.bad, .warn, tr)"), "0")
	p.activate(card(rest) + " button")
	p.shows(card(rest), "default/web-1 Evicted after 4m 00s", "as before")

	p.visit(exporter.URL + "/#/what-if?node=dead&taint=repair:NoExecute")
	p.shows("main", "Evicted at once 1 and 1 finished pod deleted Evicted later 0")
	p.shows(card("Pods that it affects"), "affects 1 ", "default/z-fragile Evicted at once")
	p.shows(card("Finished pods that it deletes"), "default/report")
	p.await(cardTitles, "Pods that it affects,Finished pods that it deletes,"+rest)
}

func TestWhatIfDrainsAndLosesNodes(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	p.visit(serveDump(t, sample.Of(
		sample.Replicas(3, "node", func(name string) sample.NodeBuilder { return sample.Node(name).InZone("eu-west-1a") }),
		sample.Pod("db-0").OwnedBy("StatefulSet", "db").Label("app", "db").Admitted().Ready().On("node-1"),
		sample.Pod("web-1").OwnedBy("Deployment", "web").Admitted().Ready().On("node-2"),
		sample.Pod("clingy").OwnedBy("Deployment", "clingy").Tolerate(corev1.TaintNodeUnreachable+":NoExecute").Ready().On("node-2"),
		sample.Pod("bare").Admitted().On("node-2"),
		sample.Budget("db", "app=db").MinAvailable("1").Counted(1, 1, 1),
	)).URL + "/#/what-if")
	p.click("input[value=drain]")
	p.is(find("input[name=taint]")+".checkVisibility()", "false")
	p.fill("input[name=node]", "node-2")
	p.press("Enter")
	p.shows("main", "If you drain node-2", "Refused", "default/bare Stays")

	p.click("input[name=force]")
	p.fill("input[name=node]", "node-2 node-1")
	p.press("Enter")
	p.shows("main", "Hangs", "default/web-1 Evicted at once", "default/db-0 Stays its budget refuses")
	p.shows(card("What holds the drain"), "default/db budget", "Way out")
	p.shows(".snippet pre", "kubectl drain node-2 node-1", "--ignore-daemonsets", "--force")
	p.tryEveryScreen("drain")

	p.click("input[value=lose]")
	p.activate("button.primary")
	p.shows(card("Workloads that would be down"), "default/db statefulset Not by itself", "default/web deployment after ")
	p.shows("main", "Stranded 2", "default/clingy Stays tolerates unreachable for ever")
	p.shows(card("The pace of evictions, by zone"), "eu-west-1a", "2 of 3")
	p.tryEveryScreen("lose")

	p.eval("history.back()")
	p.shows("main", "Hangs")
	p.is(find("input[name=action]:checked")+".value", "drain")
}

func TestWhatIfSaysWhereReplacementsGo(t *testing.T) {
	t.Parallel()
	pod := func(name string) sample.PodBuilder {
		return sample.Pod(name+"-1").OwnedBy("Deployment", name).Admitted().Ready()
	}
	exporter := serveDump(t, sample.Of(
		sample.Node("old").Label("disk", "ssd").Label("arch", "arm"), sample.Node("small").Has("cpu", "1"),
		sample.NodePool("fast").Label("disk", "ssd").Taint("fast:NoSchedule"), sample.DaemonSet(sample.Pod("agent")),
		pod("filler").Request("cpu", "1").On("small"),
		pod("vital").Request("cpu", "1").Priority(1000).On("old"),
		pod("db").Select("disk", "ssd").Tolerate("fast").On("old"),
		pod("native").Select("arch", "arm").On("old"),
	))
	p := newTab(t)
	p.visit(exporter.URL + "/#/what-if?node=old&taint=repair:NoExecute")
	p.shows(card("Pods that it affects"),
		"Preempts default/filler-1", "Needs a new node", "; the pool fast may add one", "Has nowhere to go")
	p.shows(card("Pods that would be preempted"), "default/filler-1")
	p.shows(card("DaemonSets that gain or lose nodes"), "default/agent 1 node")
	p.tryEveryScreen("replacements")

	p.visit(exporter.URL + "/#/what-if?node=old&taint=repair:NoSchedule")
	p.shows(card("Workloads that could not be rescheduled"), "default/native deployment 1")
}

func TestOverlappingBudgetsEndADrainWithAnError(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	p.visit(serveDump(t, sample.Of(
		sample.Node("old"), sample.Node("new"), sample.Pod("web-1").OwnedBy("Deployment", "web").Label("app", "web").Ready().On("old"),
		sample.Budget("ours", "app=web").MinAvailable("0"), sample.Budget("theirs", "app=web").MinAvailable("0"),
	)).URL + "/#/what-if?action=drain&node=old")
	p.shows(".prose .summary .badge", "Ends with an error")
}
