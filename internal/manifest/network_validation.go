package manifest

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"
)

// This file rejects the host names and DNS settings of a pod that the API server refuses.

const maxNameservers = 3

// checkPodNetwork takes the skipped fields of a pod.
func (d *document) checkPodNetwork(field string, pod *corev1.PodSpec) {
	d.checkHostName(field+".hostname", pod.Hostname)
	d.checkHostName(field+".subdomain", pod.Subdomain)
	for i, alias := range pod.HostAliases {
		at := item(field+".hostAliases", i)
		d.checkAddress(at+".ip", alias.IP)
		for j, name := range alias.Hostnames {
			d.checkObjectName(item(at+".hostnames", j), name)
		}
	}

	var nameservers []string
	if pod.DNSConfig != nil {
		nameservers = pod.DNSConfig.Nameservers
	}
	oneOf(d, field+".dnsPolicy", pod.DNSPolicy, "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
	if pod.DNSPolicy == corev1.DNSNone && len(nameservers) == 0 {
		d.reject(field+".dnsPolicy", "None needs dnsConfig.nameservers")
	}
	if len(nameservers) > maxNameservers {
		d.reject(field+".dnsConfig.nameservers", "can have at most %d addresses", maxNameservers)
	}
	for i, address := range nameservers {
		d.checkAddress(item(field+".dnsConfig.nameservers", i), address)
	}
}

// checkHostName takes a name that is left out.
func (d *document) checkHostName(field, name string) {
	if name != "" && !IsPlaceholder(name) {
		d.rejectEach(field, name, validation.IsDNS1123Label(name))
	}
}

func (d *document) checkAddress(field, address string) {
	if netutils.ParseIPSloppy(address) == nil && !IsPlaceholder(address) {
		d.reject(field, "%q is no IP address", address)
	}
}
