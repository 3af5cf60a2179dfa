package apiserver_test

import (
	"fmt"
	"strings"
)

func objectOf(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %q}\n%s\n", apiVersion, kind, name, rest)
}

func long(length int) string { return strings.Repeat("a", length) }

const (
	appContainer = "containers: [{name: app, image: app}]"
	selectsWeb   = "selector: {matchLabels: {app: web}}"
)

func podWith(spec string) string { return objectOf("v1", "Pod", "web", "spec: {"+spec+"}") }

func containerWith(fields string) string {
	return podWith("volumes: [{name: a, emptyDir: {}}, {name: b, emptyDir: {}}], containers: [{name: app, image: app, " + fields + "}]")
}

func controller(kind, name, selector, podSpec string) string {
	return objectOf("apps/v1", kind, name, "spec: {"+selector+", template: {metadata: {labels: {app: web}}, spec: {"+podSpec+"}}}")
}

func job(name, podFields string) string {
	return objectOf("batch/v1", "Job", name, "spec: {template: {spec: {"+appContainer+", "+podFields+"}}}")
}

func cronJob(apiVersion, name, fields, restartPolicy string) string {
	return objectOf(apiVersion, "CronJob", name, "spec: {"+fields+", jobTemplate: {spec: {template: {spec: {"+appContainer+", restartPolicy: "+restartPolicy+"}}}}}")
}

func service(name, ports string) string {
	return objectOf("v1", "Service", name, "spec: {ports: ["+ports+"]}")
}

func budget(fields string) string {
	return objectOf("policy/v1", "PodDisruptionBudget", "web", "spec: {"+selectsWeb+", "+fields+"}")
}

func configMapWith(metadata string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {" + metadata + "}\n"
}

const daily = `schedule: "@daily"`

var builtInCases = objectCases{
	admitted: {
		configMapWith("name: a.b"), configMapWith("name: " + long(253)), configMapWith("generateName: a-"),
		configMapWith("name: a, labels: {example.com/a: " + long(63) + ", b: ''}, annotations: {Example.com/A: 'a b'}"),
		objectOf("rbac.authorization.k8s.io/v1", "ClusterRole", "system:Web", ""), objectOf("v1", "Secret", "web", "stringData: {.A_b-c: d}"),
		service(long(63), "{port: 80}"), service("web", "{name: a, port: 53}, {name: b, port: 53, protocol: UDP}"),
		service("web", "{name: "+long(63)+", port: 80}"),
		controller("Deployment", "a.b", selectsWeb, appContainer), controller("StatefulSet", long(52), selectsWeb, appContainer),
		controller("DaemonSet", "web", "selector: {matchExpressions: [{key: app, operator: Exists}]}", appContainer+", restartPolicy: Always"),
		job(long(63), "restartPolicy: OnFailure"), cronJob("batch/v1", long(52), `schedule: "*/5 1-3 * JAN ?", concurrencyPolicy: Forbid`, "Never"),
		podWith(appContainer + ", restartPolicy: Never"),
		containerWith("env: [{name: A, value: a}, {name: A, value: b}]"),
		containerWith("env: [{name: A, value: '', valueFrom: {fieldRef: {fieldPath: metadata.name}}}]"),
		containerWith("ports: [{name: " + long(15) + ", containerPort: 80}, {containerPort: 80}]"),
		containerWith("volumeMounts: [{name: a, mountPath: /a}, {name: a, mountPath: /b}]"),
		containerWith("livenessProbe: {grpc: {port: 80}}"),
		budget("minAvailable: 100%"), budget("minAvailable: null, maxUnavailable: 0"), budget("unhealthyPodEvictionPolicy: AlwaysAllow"),
	},
	"api-version-unserved": {
		cronJob("batch/v1beta1", "web", daily, "Never"), cronJob("apps/v1", "web", daily, "Never"),
		objectOf("policy/v1beta1", "PodDisruptionBudget", "web", ""), objectOf("policy/v1beta1", "PodSecurityPolicy", "web", ""),
		objectOf("autoscaling/v2beta2", "HorizontalPodAutoscaler", "web", ""), objectOf("extensions/v1beta1", "Ingress", "web", ""),
		objectOf("v1", "Deployment", "web", ""), objectOf("app/v1", "Deployment", "web", ""), objectOf("v2", "ConfigMap", "web", ""),
	},
	"kind-invalid": {
		objectOf("v1", "Configmap", "web", ""), objectOf("apps/v1", "Statefulset", "web", ""), objectOf("batch/v1", "Task", "web", ""),
		"apiVersion: v1\nmetadata: {name: web}\n", "kind: ConfigMap\nmetadata: {name: web}\n",
	},
	"name-invalid": {
		configMapWith(""), configMapWith("name: Web"), configMapWith("name: web-"), configMapWith("name: a_b"), configMapWith("name: " + long(254)),
		configMapWith("name: a, labels: {a: " + long(64) + "}"), configMapWith("name: a, labels: {a: 1.0+b}"),
		objectOf("v1", "Secret", "web", "stringData: {conf/a: b}"), objectOf("v1", "Secret", "web", "data: {a b: Yg==}"),
		configMapWith("name: a, labels: {a/b/c: d}"), configMapWith("name: a, annotations: {a b: c}"),
		objectOf("rbac.authorization.k8s.io/v1", "ClusterRole", "a/b", ""), objectOf("v1", "Namespace", "a.b", ""),
		service(long(64), "{port: 80}"), service("a.b", "{port: 80}"), service("web", "{name: a, port: 80}, {port: 81}"),
		controller("StatefulSet", "a.b", selectsWeb, appContainer),
		job(long(64), "restartPolicy: Never"), cronJob("batch/v1", long(53), daily, "Never"),
		podWith("containers: [{name: App, image: app}]"), podWith("containers: [{image: app}]"),
		podWith(appContainer + ", volumes: [{name: a.b, emptyDir: {}}]"),
		containerWith("ports: [{name: " + long(16) + ", containerPort: 80}]"), containerWith(`ports: [{name: "80", containerPort: 80}]`),
	},
	"name-duplicate": {
		podWith(appContainer + ", initContainers: [{name: app, image: app}]"),
		podWith(appContainer + ", volumes: [{name: a, emptyDir: {}}, {name: a, emptyDir: {}}]"),
		containerWith("volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /a}]"),
		containerWith("ports: [{name: a, containerPort: 80}, {name: a, containerPort: 81}]"),
		service("web", "{name: a, port: 80}, {name: a, port: 81}"), service("web", "{name: a, port: 80}, {name: b, port: 80, protocol: TCP}"),
	},
	"workload-invalid": {
		job("web", ""), job("web", "restartPolicy: Always"), cronJob("batch/v1", "web", daily, "Always"),
		cronJob("batch/v1", "web", `schedule: "* * * *"`, "Never"), cronJob("batch/v1", "web", `schedule: ""`, "Never"),
		cronJob("batch/v1", "web", daily+", concurrencyPolicy: Never", "Never"), cronJob("batch/v1", "web", `schedule: "CRON_TZ=UTC 0 3 * * *"`, "Never"),
		podWith("containers: []"), controller("Deployment", "web", selectsWeb, "initContainers: [{name: app, image: app}]"),
		objectOf("apps/v1", "Deployment", "web", "spec: {"+selectsWeb+"}"),
		controller("Deployment", "web", selectsWeb, appContainer+", restartPolicy: Never"),
		controller("Deployment", "web", "selector: {matchLabels: {app: api}}", appContainer),
		controller("DaemonSet", "web", "selector: {matchLabels: {app: web, tier: a}}", appContainer),
		controller("Deployment", "web", "replicas: 1", appContainer), controller("StatefulSet", "web", "selector: {}", appContainer),
		podWith("containers: [{name: app, image: ''}]"), containerWith("imagePullPolicy: always"),
		containerWith("env: [{name: A, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]"),
		containerWith("volumeMounts: [{name: c, mountPath: /c}]"),
		containerWith("readinessProbe: {periodSeconds: 5}"), containerWith("startupProbe: {exec: {command: [a]}, tcpSocket: {port: 80}}"),
	},
	"pdb-invalid": {
		budget("minAvailable: 1, maxUnavailable: 1"), budget("minAvailable: 0, maxUnavailable: 1"), budget("minAvailable: -1"),
		budget("maxUnavailable: 101%"), budget(`minAvailable: "1"`), budget(`minAvailable: ""`), budget("unhealthyPodEvictionPolicy: Always"),
		objectOf("policy/v1", "PodDisruptionBudget", "web", "spec: {selector: {matchExpressions: [{key: app, operator: In}]}}"),
	},
	"configmap-invalid": {objectOf("v1", "ConfigMap", "web", "data: {a/b: c}"), objectOf("v1", "ConfigMap", "web", "data: {a: b}\nbinaryData: {a: Yg==}")},
	"field-unknown":     {containerWith("nodeSelector: {a: b}"), budget("minAvailible: 1")},
	"field-wrong-type":  {containerWith("env: [{name: A, value: 1}]"), objectOf("v1", "ConfigMap", "web", "data: {a: true}")},
}

const widgetDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size, mode]
              properties:
                size: {type: integer, minimum: 1, maximum: 9}
                mode: {type: string, enum: [fast, slow], default: slow}
                code: {type: string, pattern: "^[a-z]+$", minLength: 2, maxLength: 4}
                port: {x-kubernetes-int-or-string: true}
                labels: {type: object, additionalProperties: {type: string}}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                notes: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object, properties: {by: {type: object}}}}
                parts:
                  type: array
                  maxItems: 2
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, required: [name], properties: {name: {type: string}}}
    - name: v1beta1
      served: false
      storage: false
      schema: {openAPIV3Schema: {type: object}}
`

func widget(spec string) string {
	return objectOf("example.com/v1", "Widget", "web", "spec: {"+spec+"}")
}

var widgetCases = objectCases{
	admitted: {
		widget("size: 1"), widget("size: 9.0, mode: null, code: null, port: http"), widget("size: 1, port: 80, code: abcd"),
		widget("size: 1, labels: {a: b, c: null}, free: {a: [1]}, parts: [{name: a}, {name: b}]"), widget("size: 1, notes: [{any: 1}]"),
	},
	"custom-resource-invalid": {
		widget(""), widget("size: null"), widget("size: 0"), widget("size: 10"), widget("size: 1, mode: Fast"),
		widget("size: 1, code: a"), widget("size: 1, code: abcde"), widget("size: 1, code: AB"), widget("size: 1, parts: [{}]"),
		widget("size: 1, parts: [{name: a}, {name: a}]"), widget("size: 1, parts: [{name: a}, {name: b}, {name: c}]"),
	},
	"field-wrong-type":     {widget(`size: "1"`), widget("size: 1.5"), widget("size: 1, port: true"), widget("size: 1, labels: {a: 1}"), widget("size: 1, parts: {}")},
	"field-unknown":        {widget("size: 1, colour: red"), widget("size: 1, notes: [{by: {any: 1}}]"), widget("size: 1, parts: [{name: a, size: 1}]")},
	"api-version-unserved": {objectOf("example.com/v1beta1", "Widget", "web", ""), objectOf("example.com/v2", "Widget", "web", "")},
	"kind-invalid":         {objectOf("example.com/v1", "widget", "web", "")},
	"name-invalid":         {objectOf("example.com/v1", "Widget", "Web", "spec: {size: 1}")},
}

func vpa(fields string) string {
	return objectOf("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", "spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, "+fields+"}")
}

func vpaPolicy(fields string) string {
	return vpa("resourcePolicy: {containerPolicies: [{containerName: app, " + fields + "}]}")
}

func scaledObject(fields string) string {
	return objectOf("keda.sh/v1alpha1", "ScaledObject", "web", "spec: {scaleTargetRef: {name: web}, "+fields+"}")
}

func scaledJob(fields string) string {
	return objectOf("keda.sh/v1alpha1", "ScaledJob", "web", "spec: {jobTargetRef: {template: {spec: {"+appContainer+"}}}, "+fields+"}")
}

const onQueue = `triggers: [{type: rabbitmq, metadata: {value: "5"}}]`

var autoscalerCases = objectCases{
	admitted: {
		vpa(`updatePolicy: {updateMode: "Off"}`), vpa("updatePolicy: {updateMode: InPlaceOrRecreate, minReplicas: 1}"),
		vpaPolicy("minAllowed: {cpu: 1, memory: 1Gi}, maxAllowed: null, controlledValues: RequestsOnly"),
		scaledObject(onQueue), scaledObject(onQueue + ", cooldownPeriod: 0, fallback: {failureThreshold: 3, replicas: 2}"), scaledJob(onQueue),
	},
	"custom-resource-invalid": {
		objectOf("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", "spec: {}"),
		vpa("updatePolicy: {updateMode: Automatic}"), vpaPolicy("mode: Initial"), vpaPolicy("minAllowed: {memory: 1GB}"), vpaPolicy("controlledValues: Requests"),
		scaledObject(""), scaledObject("triggers: []"), scaledObject("triggers: [{type: cron}]"), scaledObject(onQueue + ", fallback: {replicas: 2}"),
		scaledObject(onQueue + ", pollingInterval: 0"), scaledObject(onQueue + ", cooldownPeriod: -1"),
		scaledJob(""), scaledJob(onQueue + ", maxReplicaCount: 0"),
	},
	"field-wrong-type": {
		vpa("updatePolicy: {updateMode: Off}"), vpaPolicy("minAllowed: {cpu: 0.5}"), vpaPolicy("controlledResources: cpu"),
		scaledObject("triggers: [{type: rabbitmq, metadata: {value: 5}}]"), scaledObject(onQueue + `, pollingInterval: "30"`),
	},
	"field-unknown": {vpa("updateMode: Initial"), vpaPolicy("minAlowed: {cpu: 1}"), scaledObject(onQueue + ", behavior: {}")},
}
