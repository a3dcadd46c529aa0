# Writes the demo's jobs in the XML of TORQUE's qstat -x. Run with -v now=EPOCH. A job whose submission time is after
# `now` arrives in the simulated cluster at that time.

function tag(name, value) { return value == "" ? "" : "<" name ">" value "</" name ">" }

function job(user, arrives, state, nodes, seconds, resources, more) {
  printf "<Job>%s\n", tag("Job_Id", ++id ".demo") tag("Job_Name", "demo") tag("Job_Owner", user "@demo") \
    tag("euser", user) tag("egroup", group[user]) tag("Account_Name", project[user]) tag("queue", "batch") \
    tag("job_state", state) tag("qtime", sprintf("%.0f", now + arrives)) \
    tag("Resource_List", tag("nodes", nodes) tag("walltime", seconds) resources) more "</Job>"
}

function running(hosts) { return tag("exec_host", hosts) tag("start_time", sprintf("%.0f", now - 600)) }

# A pseudo-random integer from 0 to count - 1. Each awk has its own rand(), and the manual shows these jobs.
function below(count) {
  seed = seed * 16807 % 2147483647
  return int(seed / 2147483647 * count)
}

BEGIN {
  group["alice"] = group["bob"] = "physics"
  group["carol"] = group["dave"] = "biology"
  group["erin"] = "chemistry"
  project["alice"] = "physics.lhc.atlas"
  project["bob"] = "physics.lhc.cms"
  project["carol"] = "biology.genomes"
  project["dave"] = "biology.proteins"
  project["erin"] = "chemistry.catalysis"

  print "<Data>"
  job("alice", -700, "R", "2:ppn=8:fast", 1500, "", running("node01/0-7+node02/0-7"))
  job("bob", -650, "R", "1:ppn=8:bigmem", 7200, tag("mem", "200gb"), running("node05/0-7"))
  job("carol", -500, "Q", "4:ppn=8:fast", 300)
  job("bob", -400, "Q", "1:ppn=2", 600, tag("qos", "high"))
  job("dave", -300, "Q", "1:ppn=4", 3600, tag("mem", "900gb"))
  job("erin", -200, "Q", "1:ppn=2:gpus=1", 900)
  job("erin", -190, "Q", "1:ppn=2:gpus=1", 900)
  job("alice", -100, "H", "1", 120, "", tag("Hold_Types", "s") tag("depend", "afterok:1.demo"))

  split("alice bob carol dave", users)
  split("1 1:ppn=2 1:ppn=4 2:ppn=2 2:ppn=4", shapes)
  seed = 20261224
  for (arrives = -60; arrives < 24 * 3600; arrives += 15) {
    owner = users[1 + below(4)]
    shape = shapes[1 + below(5)]
    job(owner, arrives, "Q", shape, 30 + below(90))
  }
  print "</Data>"
}
